"""How our time and memory grow with the work."""

import tracemalloc
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from ascops_devkit.bench._benchmark import (
    Benchmark,
    Run,
    as_tuple,
    is_state,
    runs_of,
    started,
    threads,
)
from ascops_devkit.bench._result import duration, table
from ascops_devkit.bench._timing import Entry, medians

SCALES = (1, 10)


@dataclass(frozen=True)
class Growth:
    """Each list has a figure for each of the scales."""

    operator: str
    threads: int
    outputs: str
    seconds: list[float]
    ratio: float
    extra_bytes: list[int]
    """The most that a call holds beyond its inputs and outputs."""


def measure(
    operator: str, benchmarks: Sequence[Benchmark], *, seconds: float, outputs: Collection[str]
) -> list[Growth]:
    extra = list(map(_extra_bytes, benchmarks))
    entries = []
    for benchmark in benchmarks:
        runs = started(benchmark, runs_of(benchmark.ours, *benchmark.inputs), outputs)
        entries += [Entry(operator, kind, run, partial(_warmed, run)) for kind, run in runs.items()]
    times: dict[str, list[float]] = {}
    for entry, time in medians(entries, seconds).items():
        times.setdefault(entry.outputs, []).append(time)
    return [Growth(operator, threads(), kind, t, t[-1] / t[0], extra) for kind, t in times.items()]


@contextmanager
def _warmed(run: Run) -> Iterator[None]:
    """A long call gets no untimed one otherwise, and alone would pay for the change of size."""
    run()
    yield


def growth_text(growths: Sequence[Growth]) -> str:
    works = [f"{scale} x the work" for scale in SCALES]
    rows = [["", "threads", "outputs", *works, "ratio", *(f"extra KiB at {s} x" for s in SCALES)]]
    for each in growths:
        times = [*map(duration, each.seconds), f"{each.ratio:5.2f}"]
        extra = [f"{nbytes / 1024:,.0f}" for nbytes in each.extra_bytes]
        rows.append([each.operator, str(each.threads), each.outputs, *times, *extra])
    return "\n".join(table(rows))


def _extra_bytes(benchmark: Benchmark) -> int:
    """Of the first call, so that what is kept for later calls counts too."""
    tracemalloc.start()
    try:
        outputs = as_tuple(benchmark.ours(*benchmark.inputs))
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    new = [y for y in outputs if isinstance(y, np.ndarray) and not is_state(benchmark, y)]
    return peak - min(kept, sum(y.nbytes for y in new))

"""Interleaved timing."""

import gc
import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from ascops_devkit.bench._benchmark import Run

_ROUNDS = 5
_ROUNDS_FOR_ALL = 2
_FAR_BEHIND = 1.5
_WARM_SECONDS = 0.003
_SAMPLE_SECONDS = 0.0001  # A thousand times what it costs to read the clock.
_LONG_SECONDS = 0.05  # Beside such a call, cold caches and sleeping threads do not count.
_NAP_SECONDS = 0.005  # Longer than a scheduler tick, when other threads' time is counted.
_MOST_NAPS = 200


@dataclass(frozen=True, eq=False)
class Entry:
    contender: str
    outputs: str
    run: Run
    context: Callable[[], AbstractContextManager[Any]] = nullcontext
    method: str | None = None
    field: str | None = None
    """Of the entries in one field with the same outputs, only the fastest decides a ratio."""


def medians(entries: Sequence[Entry], seconds: float) -> dict[Entry, float]:
    """Each entry's median time. They take turns, so a slow spell of the machine hits them all."""
    samples: dict[Entry, list[float]] = {entry: [] for entry in entries}
    last, threaded = None, True
    with without_garbage_collection():
        for turn in range(_ROUNDS):
            if turn >= _ROUNDS_FOR_ALL:
                entries = [entry for entry in entries if not _far_behind(entry, samples)]
            for entry in reversed(entries) if turn % 2 else entries:
                if threaded and entry.contender != last:
                    _wait_for_idle_threads()
                    threaded = False
                last, before = entry.contender, _time_of_other_threads()
                with entry.context():
                    samples[entry] += _turn(entry.run, seconds / _ROUNDS)
                threaded |= _time_of_other_threads() - before > _SAMPLE_SECONDS
    return {entry: statistics.median(times) for entry, times in samples.items()}


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _far_behind(entry: Entry, samples: Mapping[Entry, list[float]]) -> bool:
    return entry.field is not None and any(
        min(samples[entry]) > _FAR_BEHIND * statistics.median(times)
        for rival, times in samples.items()
        if (rival.field, rival.outputs) == (entry.field, entry.outputs)
    )


def _turn(run: Run, seconds: float) -> list[float]:
    quickest = min(_time(run, _WARM_SECONDS, least=1))  # Wakes its threads, and fills the caches.
    if quickest > _LONG_SECONDS:
        return [quickest]
    return _time(run, seconds, least=2, calls=int(_SAMPLE_SECONDS / max(quickest, 1e-7)) or 1)


def _time(run: Run, seconds: float, least: int, calls: int = 1) -> list[float]:
    """The time of one call, from each of `least` or more batches of `calls`."""
    times: list[float] = []
    clock = time.perf_counter
    end = clock() + seconds
    while len(times) < least or clock() < end:
        batch = itertools.repeat(None, calls)
        start = clock()
        for _ in batch:
            run()
        times.append((clock() - start) / calls)
    return times


def _time_of_other_threads() -> float:
    return time.process_time() - time.thread_time()


def _wait_for_idle_threads() -> None:
    """A runtime's threads spin for a while after a call, on CPUs that the next contender needs."""
    for _ in range(_MOST_NAPS):
        before = _time_of_other_threads()
        time.sleep(_NAP_SECONDS)
        if _time_of_other_threads() - before < _NAP_SECONDS / 10:
            return

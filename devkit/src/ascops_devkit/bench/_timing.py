"""Interleaved timing."""

import gc
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from ascops_devkit.bench._benchmark import Run

_ROUNDS = 5
_WARM_SECONDS = 0.003
_NAP_SECONDS = 0.005  # Longer than a scheduler tick, when other threads' time is counted.
_MOST_NAPS = 200


@dataclass(frozen=True, eq=False)
class Entry:
    contender: str
    outputs: str
    run: Run
    context: Callable[[], AbstractContextManager[Any]] = nullcontext
    method: str | None = None


def medians(entries: Sequence[Entry], seconds: float) -> dict[Entry, float]:
    """Each entry's median time. They take turns, so a slow spell of the machine hits them all."""
    samples: dict[Entry, list[float]] = {entry: [] for entry in entries}
    last = None
    collecting = gc.isenabled()
    gc.disable()
    try:
        for turn in range(_ROUNDS):
            for entry in reversed(entries) if turn % 2 else entries:
                if entry.contender != last:
                    _wait_for_idle_threads()
                last = entry.contender
                with entry.context():
                    _time(entry.run, _WARM_SECONDS, 1)  # Wakes its threads, and fills the caches.
                    samples[entry] += _time(entry.run, seconds / _ROUNDS, 2)
    finally:
        if collecting:
            gc.enable()
    return {entry: statistics.median(times) for entry, times in samples.items()}


def _time(run: Run, seconds: float, least: int) -> list[float]:
    times: list[float] = []
    clock = time.perf_counter
    end = clock() + seconds
    while len(times) < least or clock() < end:
        start = clock()
        run()
        times.append(clock() - start)
    return times


def _wait_for_idle_threads() -> None:
    """A runtime's threads spin for a while after a call, on CPUs that the next contender needs."""
    for _ in range(_MOST_NAPS):
        before = time.process_time()
        time.sleep(_NAP_SECONDS)
        if time.process_time() - before < _NAP_SECONDS / 10:
            return

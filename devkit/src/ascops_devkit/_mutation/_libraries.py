"""Kernels compiled with their mutants, and what running one of those takes."""

import ctypes
import functools
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ascops import Plan, Program
from ascops.lists import apply, members
from ascops_devkit._mutation._mutants import SWITCHES, Mutant, mutate
from ascops_devkit.checker._program import Compiled, build, preprocess


class Library:
    def __init__(self, program: Program, arch: int) -> None:
        switched = preprocess(program, [program.entry], arch, ("-include", str(SWITCHES)))
        code, self.mutants = mutate(os.fsdecode(switched))
        (self.compiled,) = build(program.source, os.fsencode(code), 1)
        loaded = ctypes.CDLL(str(self.compiled.path))
        self._numbers = {mutant: number for number, mutant in enumerate(self.mutants)}
        self._active = ctypes.c_int.in_dll(loaded, "ascops_mutant")
        self._shrink_next = ctypes.c_bool.in_dll(loaded, "ascops_shrink_next")
        self._reached = (ctypes.c_bool * len(self.mutants)).in_dll(loaded, "ascops_reached")

    def switch_to(self, mutant: Mutant | None) -> None:
        self._active.value = self._numbers.get(mutant, -1) if mutant else -1
        self._shrink_next.value = False  # The last mutant's call may have made no buffer.
        ctypes.memset(self._reached, 0, len(self.mutants))

    def reached(self) -> set[Mutant]:
        """Those whose code has run since the last switch."""
        return {mutant for mutant, hit in zip(self.mutants, self._reached, strict=True) if hit}


library = functools.cache(Library)


def libraries_of(plan: Plan) -> list[Library]:
    return [library(each.program, plan.platform.arch) for each in plan.launches]


def loader(mutant: Mutant | None) -> Callable[[Program, int], Compiled]:
    def load(program: Program, arch: int) -> Compiled:
        found = library(program, arch)
        found.switch_to(mutant)
        return found.compiled

    return load


def copies(arrays: Sequence[Any]) -> list[Any]:
    """An array that is given twice stays one. Only inputs are strided, and those are kept."""
    fresh = {id(a): a.copy() for value in arrays for a in members(value) if a.flags.c_contiguous}
    return [apply(lambda array: fresh.get(id(array), array), value) for value in arrays]


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError. It counts this process's own time, so a busy machine cannot trip it."""

    def expire(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)

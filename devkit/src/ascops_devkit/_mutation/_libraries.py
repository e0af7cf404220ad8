"""Kernels compiled with their mutants, and what running one of those takes."""

import ctypes
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

from ascops import Plan, Program
from ascops.lists import apply, members
from ascops_devkit._mutation._mutants import SWITCHES, Mutant, mutate
from ascops_devkit.checker._program import Compiled, build, build_sides, preprocess


class _Side:
    """The switches of one build. A mixed kernel has two."""

    def __init__(self, compiled: Compiled, mutants: Sequence[Mutant]) -> None:
        loaded = ctypes.CDLL(str(compiled.path))
        self.numbers = {mutant: number for number, mutant in enumerate(mutants)}
        self.active = ctypes.c_int.in_dll(loaded, "ascops_mutant")
        self.shrink_next = ctypes.c_bool.in_dll(loaded, "ascops_shrink_next")
        self.reached = (ctypes.c_bool * len(mutants)).in_dll(loaded, "ascops_reached")


class Library:
    def __init__(self, program: Program, arch: int) -> None:
        self._sides: list[_Side] = []

        def expand(entries: Sequence[str], options: Sequence[str]) -> bytes:
            return preprocess(program, entries, arch, (*options, "-include", str(SWITCHES)))

        def make(_: Sequence[str], switched: bytes) -> list[Compiled]:
            code, mutants = mutate(os.fsdecode(switched))
            built = build(program.source, os.fsencode(code), 1)
            self._sides.append(_Side(built[0], mutants))
            return built

        entries = [program.entry]
        (self.compiled,) = build_sides(program, entries, expand(entries, ()), expand, make)
        self.mutants = list({mutant: None for side in self._sides for mutant in side.numbers})

    def switch_to(self, mutant: Mutant | None) -> None:
        for side in self._sides:
            side.active.value = side.numbers.get(mutant, -1) if mutant else -1
            side.shrink_next.value = False  # The last mutant's call may have made no buffer.
            ctypes.memset(side.reached, 0, len(side.reached))

    def reached(self) -> set[Mutant]:
        """Those whose code has run since the last switch."""
        return {m for side in self._sides for m, n in side.numbers.items() if side.reached[n]}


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

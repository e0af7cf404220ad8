"""Runs cases against each mutant that they reach, until it is caught."""

import enum
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from ascops.lists import members
from ascops_devkit._mutation._libraries import copies, libraries_of, loader
from ascops_devkit._mutation._mutants import Mutant
from ascops_devkit._mutation._subjects import Case, Outputs
from ascops_devkit._time_limit import TimeUp, time_limit
from ascops_devkit.checker._plans import has_findings, run_plan


class Fate(enum.Enum):
    FINDING = "caught by the checker"
    WRONG = "caught by a wrong result"
    ENDLESS = "caught by never ending"
    SURVIVED = "survived"
    UNREACHED = "not reached by any case"

    @property
    def caught(self) -> bool:
        return self not in (Fate.SURVIVED, Fate.UNREACHED)


class Hunt:
    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self.fates: dict[Mutant, Fate] = {}
        self.runs: Counter[Mutant] = Counter()
        self.launched: set[Path] = set()

    def run(self, cases: Iterable[Case], wanted: Callable[[Mutant], bool]) -> set[Mutant]:
        """Tries the wanted mutants that are still at large. Gives all that the cases reached."""
        everything: set[Mutant] = set()
        for case in cases:
            libraries = libraries_of(case.plan)
            self.launched |= {launch.source.resolve() for launch in case.plan.launches}
            started = time.process_time()
            expected = _outputs(case, None, self.strict)
            limit = 0.2 + 20 * (time.process_time() - started)
            if expected is None:  # A fault with no mutant: raise it, with its lines.
                run_plan(case.plan, copies(case.arrays), loader(None), strict=self.strict)
            reached: set[Mutant] = set()
            for library in libraries:
                self.fates = dict.fromkeys(library.mutants, Fate.UNREACHED) | self.fates
                reached |= library.reached()
            for mutant in sorted(reached):
                if not self.fates[mutant].caught and wanted(mutant):
                    self.runs[mutant] += 1
                    self.fates[mutant] = _fate(case, mutant, expected or [], limit, self.strict)
            everything |= reached
        return everything


def _fate(case: Case, mutant: Mutant, expected: Outputs, seconds: float, strict: bool) -> Fate:
    try:
        with time_limit(seconds):
            outputs = _outputs(case, mutant, strict)
    except TimeUp:
        return Fate.ENDLESS
    if outputs is None:
        return Fate.FINDING
    same = all(a.tobytes() == b.tobytes() for a, b in zip(outputs, expected, strict=True))
    return Fate.SURVIVED if same or not case.is_wrong(mutant, outputs, expected) else Fate.WRONG


def _outputs(case: Case, mutant: Mutant | None, strict: bool) -> Outputs | None:
    """None if the checker found a fault."""
    arrays = copies(case.arrays)
    if has_findings(case.plan, arrays, loader(mutant), strict=strict):
        return None
    named = zip(case.plan.tensors, arrays, strict=True)
    return [array for name, value in named if name in case.plan.outputs for array in members(value)]

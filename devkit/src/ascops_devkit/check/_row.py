"""Checks one operator on one chip with one row of dtypes."""

import dataclasses
import math
from collections.abc import Callable, Sequence

from ascops import ArgumentError
from ascops_devkit.check._case import Case
from ascops_devkit.check._ledger import INEXCUSABLE, Ledger
from ascops_devkit.check._misfits import Fitting, is_misfit
from ascops_devkit.check._recipe import Recipe, Recipes
from ascops_devkit.check._sizes import GROWING, SMALL, Size
from ascops_devkit.check._subject import Subject
from ascops_devkit.check._trials import NotBuilt, Outcome, Trials, identity
from ascops_devkit.checker._findings import Finding

_OVER_UB = 1.25
"""Tensors of this many times all cores' UB need several tiles on each, whatever the tiling."""
_RUNGS = (64, 8, 1)
_MOST_SHRINKS = 24
_SMALL_BYTES = 1 << 17
"""No kernel is so slow that it has an excuse for taking long over this much."""
_TABLE_CASES = 8
_MOST_BYTES = 64 << 20
_UNJUDGED = (
    "guessed arguments may have caused a fault, so it is shown as a warning; to have it judged, "
    "give the right ones with --input, --output and --attr"
)


class RowCheck:
    def __init__(
        self, subject: Subject, trials: Trials, ledger: Ledger, recipes: Recipes, timeout: float
    ) -> None:
        self._subject, self._trials, self._ledger = subject, trials, ledger
        self._recipes, self._timeout = recipes, timeout
        self._sizes: dict[object, Size] = {}
        """For each finding that is new in this row, the smallest size that shows it."""
        self._hung = False
        self._doubted = False
        """Whether a blind guess fails even on a friendly size, and so is likely to be wrong."""

    def draw(self, likely: Recipe | None) -> Recipe | None:
        """Learn how to call the operator, and run drawn cases. `likely` served another row."""
        recipes, refusal = self._recipes, self._trials.refusal
        recipe = likely if likely and not refusal(recipes.case(likely)) else recipes.search(refusal)
        if recipe is None:
            natural = recipes.natural
            self._try(recipes.case(natural, guessed=recipes.made_up(natural)))
            self._ledger.note("it accepts no arguments that were tried; give --input and --attr")
            return None
        fitting = Fitting(self._trials, self._ledger, recipes)
        recipe = fitting.settled(recipe)
        guesses = recipes.guesses(recipe, refusal)
        blamed = {each.buffer for each in fitting.misfits(recipe) or ()}
        self._doubted = bool(blamed) and recipes.is_blind(recipe, blamed)
        guesses = [0] * (self._doubted and recipe[0] > 0) + guesses
        self._ledger.note(recipes.describe(recipe))

        def case(size: Size) -> Case:
            return recipes.case(recipe, size, guesses)

        for size in sorted([*SMALL, recipes.friendly(recipe)], key=math.prod):
            # An output may grow much faster than the inputs.
            if recipes.is_sized or self._trials.plan(case(size)).nbytes <= _MOST_BYTES:
                self._try(case(size), size)
        for other in recipes.without_optional_inputs(recipe):
            self._try(recipes.case(other, SMALL[-1], guesses))
        for grow in () if recipes.is_sized else GROWING:
            self._climb(case, grow)
        self._shrink(case)
        return recipe

    def replay(self, cases: Sequence[Case]) -> int:
        """Run a table's smallest cases, and its first for each key and of several tiles.

        Returns how many ran.
        """
        run, has_large = 0, False
        for case in cases:
            planned = self._trials.plan(case)
            if planned.plan and planned.nbytes <= _MOST_BYTES:
                is_large = self._ledger.has_several_tiles(planned)
                is_new = not self._ledger.has_key(case, planned.plan.launches[0].key)
                if run < _TABLE_CASES or is_new or is_large > has_large:
                    run += self._try(case) is not None
                    has_large |= is_large
            elif not planned.plan:
                self._try(case)
        return run

    def _try(self, case: Case, size: Size | None = None) -> Outcome | None:
        """Run it and record what happens. None if it did not run to its end or to a fault."""
        if self._hung:
            return None
        planned, outcome = self._trials.plan(case), None
        findings = planned.findings
        if planned.plan:
            try:
                outcome = self._trials.run(case)
            except NotBuilt as error:
                self._ledger.error(error)
                return None
            findings = outcome.findings
            if not outcome.finished:
                findings = self._overtime(case, planned.nbytes < _SMALL_BYTES)
        self._ledger.count(case, planned, outcome)
        for finding in findings:
            is_doubted = self._doubted and case.guesses and is_misfit(finding, case)
            is_excused = case.guesses_numbers and finding.kind not in INEXCUSABLE
            if (is_doubted or is_excused) and not finding.is_warning:
                finding = dataclasses.replace(finding, is_warning=True)
                self._ledger.error(ArgumentError(_UNJUDGED))
            if self._ledger.record(finding, case) and size:
                self._sizes[identity(finding)] = size
        return outcome if outcome and outcome.finished else None

    def _overtime(self, case: Case, is_small: bool) -> tuple[Finding, ...]:
        limit = f"{self._timeout:g} s of processor time"
        if not is_small:
            self._ledger.note(f"stopped after {limit}: {case}")
            return ()
        self._hung = True
        fix = "look for a loop that never ends; or, if it is only slow, raise --timeout"
        return (Finding("hang", f"the kernel did not end within {limit}", fix),)

    def _climb(self, case: Callable[[Size], Case], grow: Callable[[int], Size]) -> None:
        """Ever larger cases, for as long as they promise to end in time."""
        chip = self._subject.platform
        elements, last = 1024, 0.0
        for rung in _RUNGS:
            wanted = _OVER_UB * chip.cores * chip.ub_bytes / rung
            while 0 < (nbytes := self._trials.plan(case(grow(elements))).nbytes) < wanted:
                more = math.ceil(elements * min(2, 1.02 * wanted / nbytes))
                if more > wanted:  # Its tensors do not grow with it.
                    break
                if not self._trials.plan(case(grow(more))).plan:
                    self._try(case(grow(more)), grow(more))
                    break
                elements = more
            if not (outcome := self._try(case(grow(elements)), grow(elements))):
                return
            growth = min(64, max(8, outcome.seconds / last)) if last > 0.02 else 8
            last = outcome.seconds
            if rung > 1 and self._timeout and last * growth > self._timeout / 3:
                self._ledger.note("larger cases were left out, as too slow for --timeout")
                return

    def _shrink(self, case: Callable[[Size], Case]) -> None:
        tried: set[Size] = set()
        for key in list(self._sizes):
            at = None
            while at != (at := self._sizes[key]):
                for size in at.smaller():
                    if size not in tried and len(tried) < _MOST_SHRINKS:
                        tried.add(size)
                        if not self._trials.plan(case(size)).refusal:
                            self._try(case(size), size)
                    if self._sizes[key] != at:
                        break

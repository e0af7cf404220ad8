"""Checks one operator on one chip with one row of dtypes."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from ascops import ArgumentError
from ascops_devkit.check._case import Case
from ascops_devkit.check._choices import DEFAULT
from ascops_devkit.check._ledger import Ledger
from ascops_devkit.check._recipe import Recipe, Recipes
from ascops_devkit.check._sizes import GROWING, SMALL, Size
from ascops_devkit.check._subject import Subject
from ascops_devkit.check._trials import NotBuilt, Outcome, Trials, identity
from ascops_devkit.checker._findings import Finding

_OVER_UB = 1.25
"""Tensors of this many times all cores' UB need several tiles on each, whatever the tiling."""
_RUNGS = (64, 8, 1)
_MOST_RETRIES = 32
_MOST_OF_A_SLOT = 5
_MOST_SHRINKS = 24
_TABLE_CASES = 8
_TABLE_BYTES = 64 << 20
_MISFITS = {"out-of-buffer", "unwritten-output", "out-of-tensor", "out-of-array", "crash"}
_MISFITS |= {"parameter", "ub-exhausted"}
_UNJUDGED = (
    "the kernel goes wrong even on a friendly size with the guessed arguments, so what they may "
    "have caused is only a warning; give the right ones with --input, --output and --attr"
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
            self._try(recipes.case(natural, guesses=tuple(recipes.made_up(natural).values())))
            self._ledger.note("it accepts no arguments that were tried; give --input and --attr")
            return None
        recipe = self._settled(recipe)
        guesses = recipes.guesses(recipe, refusal)
        blamed = {each.buffer for each in self._misfits(recipe) or ()}
        self._doubted = bool(guesses and blamed) and recipes.is_blind(recipe, blamed)
        self._ledger.note(recipes.describe(recipe))

        def case(size: Size) -> Case:
            return recipes.case(recipe, size, guesses)

        for size in sorted([*SMALL, recipes.friendly(recipe)], key=math.prod):
            self._try(case(size), size)
        for other in recipes.without_optional_inputs(recipe):
            self._try(recipes.case(other, SMALL[-1], guesses))
        for grow in () if recipes.is_sized else GROWING:
            self._climb(case, grow)
        self._shrink(case)
        return recipe

    def replay(self, cases: Sequence[Case]) -> None:
        """Of a table's cases: the smallest few, and the first for each key and of several tiles."""
        run, has_large = 0, False
        for case in cases:
            planned = self._trials.plan(case)
            if planned.plan and planned.nbytes <= _TABLE_BYTES:
                is_large = self._ledger.has_several_tiles(planned)
                is_new = not self._ledger.has_key(case, planned.plan.launches[0].key)
                if run < _TABLE_CASES or is_new or is_large > has_large:
                    run, has_large = run + 1, has_large or is_large
                    self._try(case, is_small=False)
            elif not planned.plan:
                self._try(case)
        self._ledger.count_table(run, len(cases))

    def _try(
        self, case: Case, size: Size | None = None, *, is_small: bool = True
    ) -> Outcome | None:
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
                findings = self._overtime(case, is_small and case.size < 1 << 16)
        self._ledger.count(case, planned, outcome)
        for finding in findings:
            if self._doubted and case.guesses and _is_misfit(finding, case):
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
        return (
            Finding("hang", f"the kernel did not end within {limit}", fix, (), None, (), None, 1),
        )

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
            if not (outcome := self._try(case(grow(elements)), grow(elements), is_small=False)):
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
                            self._try(case(size), size, is_small=False)
                    if self._sizes[key] != at:
                        break

    def _settled(self, first: Recipe) -> Recipe:
        """A tiling may accept anything. Then the kernel shows what it wants, on a friendly size."""
        recipe, retries = first, itertools.count()
        while misfits := self._misfits(recipe):
            blamed = {each.buffer for each in misfits}
            for is_blamed, other in self._rivals(recipe, blamed):
                if next(retries) >= _MOST_RETRIES:
                    return first
                theirs = self._misfits(other)
                # One wrong shape stops the run, and so hides the next.
                if theirs == [] or (
                    is_blamed and theirs and not blamed & {f.buffer for f in theirs}
                ):
                    recipe = other
                    break
            else:
                return first
        changed = self._recipes.changed_slots(first, recipe)
        # An inference that its kernel does not follow is a fault, whichever of them is right.
        is_fault = all(slot.is_inferred for slot in changed)
        if any(slot.is_inferred or not slot.is_shape for slot in changed):
            case = self._recipes.case(
                first, None, (f"this goes away with {self._recipes.case(recipe)}",)
            )
            for finding in self._misfits(first) or ():
                self._ledger.record(dataclasses.replace(finding, is_warning=not is_fault), case)
        return recipe

    def _misfits(self, recipe: Recipe) -> list[Finding] | None:
        """None if that cannot be known."""
        try:
            outcome = self._trials.run(case := self._recipes.case(recipe))
        except NotBuilt:
            return None
        misfits = [each for each in outcome.findings if _is_misfit(each, case)]
        return misfits if outcome.finished else None

    def _rivals(self, recipe: Recipe, blamed: set[str | None]) -> Iterator[tuple[bool, Recipe]]:
        """Accepted recipes that differ in one guess; first those for a tensor that is blamed."""
        recipes, queues, last = self._recipes, [], []
        for number, slot in enumerate(recipes.slots):
            choice = slot.choices[recipe[number]]
            others = (r for r in recipes.changes(recipe, number) if not self._refuses(r))
            is_blamed = any(slot.name == (name or "").partition("[")[0] for name in blamed)
            if slot.is_inferred:
                last += others if is_blamed or None in blamed else ()
            elif slot.is_shape:
                yield from ((True, other) for other in others if is_blamed)
            elif slot.role == "form":
                queues.append(r for r in others if self._is_fair_form(recipe, r))
            elif slot.role != "size" and not choice.is_hinted and choice.make((1,)) is not DEFAULT:
                queues.append(others)
        for others_in_turn in itertools.islice(itertools.zip_longest(*queues), _MOST_OF_A_SLOT):
            yield from ((False, other) for other in others_in_turn if other)
        yield from ((False, other) for other in last)

    def _refuses(self, recipe: Recipe) -> bool:
        return self._trials.refusal(self._recipes.case(recipe)) is not None

    def _is_fair_form(self, recipe: Recipe, other: Recipe) -> bool:
        """Whether it is no easier. One long row would hide a fault between rows."""
        recipes, size = self._recipes, self._recipes.friendly(recipe)
        shape = recipes.shape(other, size)
        if math.prod(shape) != math.prod(size):
            return False
        if len(shape) > 1:
            return True
        # Unless tiling or inference reads the first axis alone.
        cases = recipes.case(recipe), recipes.case(other, Size(1, size.rows))
        first, second = (self._trials.plan(case).plan for case in cases)
        if not first or not second:
            return False
        return first.launches == second.launches or first.outputs == second.outputs


def _is_misfit(finding: Finding, case: Case) -> bool:
    """Whether a right kernel also does that, if it is called wrongly."""
    past_an_input = finding.kind == "undefined-value" and finding.buffer in case.inputs
    return finding.kind in _MISFITS or past_an_input

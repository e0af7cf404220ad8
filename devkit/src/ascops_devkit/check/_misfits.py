"""A tiling may accept anything. Then the kernel shows what it wants, on a friendly size."""

import dataclasses
import itertools
import math
from collections.abc import Iterator

from ascops_devkit.check._case import Case
from ascops_devkit.check._choices import DEFAULT, MAIN
from ascops_devkit.check._ledger import Ledger
from ascops_devkit.check._recipe import Recipe, Recipes
from ascops_devkit.check._sizes import Size
from ascops_devkit.check._trials import NotBuilt, Trials, identity
from ascops_devkit.checker._findings import Finding

_MOST_RETRIES = 32
_MOST_OF_A_SLOT = 5
_MISFITS = {"out-of-buffer", "unwritten-output", "out-of-tensor", "out-of-array", "crash"}
_MISFITS |= {"parameter", "ub-exhausted", "cube-exhausted"}


class Fitting:
    def __init__(self, trials: Trials, ledger: Ledger, recipes: Recipes) -> None:
        self._trials, self._ledger, self._recipes = trials, ledger, recipes

    def settled(self, first: Recipe) -> Recipe:
        """The nearest recipe with which the kernel has no misfit, or else the same."""
        recipe = self._nearest(first)
        changed = self._recipes.changed_slots(first, recipe)
        # An inference that its kernel does not follow is a fault, whichever of them is right.
        # But a smaller output may only happen to hold what wrong arguments lead to.
        slots = zip(self._recipes.slots, recipe, strict=True)
        is_fault = all(
            s.is_inferred and s.choices[n].words == MAIN for s, n in slots if s in changed
        )
        if any(slot.is_inferred or not slot.is_shape for slot in changed):
            doubt = f"this goes away with {self._recipes.case(recipe)}"
            case = dataclasses.replace(self._recipes.case(first), guesses=(doubt,))
            left = set(map(identity, self.misfits(recipe) or ()))
            for finding in (f for f in self.misfits(first) or () if identity(f) not in left):
                self._ledger.record(dataclasses.replace(finding, is_warning=not is_fault), case)
        return recipe

    def _nearest(self, first: Recipe) -> Recipe:
        """Failing a clean one, a form in which the kernel at least keeps within its tensors."""
        recipe, fallback, retries = first, first, itertools.count()
        while misfits := self.misfits(recipe):
            blamed = {each.buffer for each in misfits}
            for is_blamed, other in self._rivals(recipe, blamed):
                if next(retries) >= _MOST_RETRIES:
                    return fallback
                theirs = self.misfits(other)
                # One wrong shape stops the run, and so hides the next.
                moved_on = is_blamed and theirs and not blamed & {each.buffer for each in theirs}
                if theirs == [] or moved_on:
                    recipe = other
                    break
                is_form = fallback == first and other[0] != first[0]
                if is_form and theirs and _strays(misfits) and not _strays(theirs):
                    fallback = other
            else:
                return fallback
        return recipe

    def misfits(self, recipe: Recipe) -> list[Finding] | None:
        """None if that cannot be known."""
        try:
            outcome = self._trials.run(case := self._recipes.case(recipe))
        except NotBuilt:
            return None
        misfits = [each for each in outcome.findings if is_misfit(each, case)]
        return misfits if outcome.finished else None

    def _rivals(self, recipe: Recipe, blamed: set[str | None]) -> Iterator[tuple[bool, Recipe]]:
        """Accepted recipes that differ in one guess; first those for a tensor that is blamed."""
        recipes, queues, last = self._recipes, [], list[Recipe]()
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


def is_misfit(finding: Finding, case: Case) -> bool:
    """Whether a right kernel also does that, if it is called wrongly."""
    past_an_input = finding.kind == "undefined-value" and finding.buffer in case.inputs
    return finding.kind in _MISFITS or past_an_input


def _strays(findings: list[Finding]) -> bool:
    return any(each.kind in ("out-of-buffer", "unwritten-output") for each in findings)

"""A typical call of a project's operator, for a command that is given none."""

import functools
from collections.abc import Callable, Sequence

from ascops import ArgumentError, Plan
from ascops_devkit.check import _values
from ascops_devkit.check._given import Given
from ascops_devkit.check._recipe import Recipes
from ascops_devkit.check._sizes import many_rows
from ascops_devkit.check._subject import Subject
from ascops_devkit.check._trials import Trials
from ascops_devkit.project import ProjectOperator

_ELEMENTS = 1 << 20


def example(
    operator: ProjectOperator, chip: str, attrs: Sequence[str]
) -> tuple[Plan, Callable[[], object]]:
    """Its plan, and a function that runs it. `attrs` are as for --attr."""
    subject = Subject(operator, chip)
    given, trials = Given.parse((), (), attrs).for_operator(subject), Trials(subject)
    for dtypes in subject.rows:
        recipes = Recipes(subject, dtypes, given, {})
        recipe = recipes.search(trials.refusal) or recipes.natural
        for case in (recipes.case(recipe, many_rows(_ELEMENTS)), recipes.case(recipe)):
            if plan := trials.plan(case).plan:
                return plan, functools.partial(subject.run, plan, _values.arrays(subject, case, 0))
    raise ArgumentError(f"{subject.name} accepts no drawn case on {chip}; pass its inputs")

"""Turns a seed into trials, and a failing trial into a small one."""

import dataclasses
import time

import numpy as np

import ascops
from ascops import Operator, Platform
from ascops_devkit.testing._case import Case
from ascops_devkit.testing._draw import Draw
from ascops_devkit.testing._layouts import CONTIGUOUS, LAYOUTS
from ascops_devkit.testing._tape import Choices, Tape
from ascops_devkit.testing._trial import Outcome, Trial

CHIPS = ("ascend950", "ascend910b")

_AIMING_DRAWS = 300
_SHRINKING_RUNS = 400
_SHRINKING_SECONDS = 20


def draw_trial(operator: Operator, platform: Platform, tape: Tape) -> Trial:
    draw = Draw(tape, platform)
    with np.errstate(all="ignore"):
        case = operator.companion("cases").draw(draw)
    if not isinstance(case, Case):
        raise ascops.PluginError(f"{operator.name}'s draw must return a Case: it gave {type(case)}")
    strided = draw.chance(0.4)
    layouts = {}
    for name in dict.fromkeys(each.name for each in (*operator.inputs, *operator.outputs)):
        layout = draw.choice(LAYOUTS)
        layouts[name] = layout if strided else CONTIGUOUS
    if draw.chance(0.1):
        layouts = {each.name: layouts[each.name] for each in operator.inputs}
    trial = Trial(operator, case, draw.platform, layouts, over_input=draw.chance(0.1))
    if _variant(trial) is None:  # An operator need not fit a platform that nobody builds.
        return dataclasses.replace(trial, platform=platform)
    return trial


def nth_trial(
    operator: Operator, platform: Platform, seed: int, index: int
) -> tuple[Trial, Choices]:
    """The first trials are drawn again until they reach one variant each, so any run has all."""
    for attempt in range(_AIMING_DRAWS):
        tape = Tape(f"{operator.name} {seed} {index} {attempt}")
        trial = draw_trial(operator, platform, tape)
        if index >= len(operator.variants) or _variant(trial) == operator.variants[index]:
            break
    return trial, tape.choices


def unreached_variants(operator: Operator) -> list[str]:
    """The variants that the operator's cases reach on no platform. It runs no kernel."""
    platforms = [ascops.platform(name) for name in ("host", *CHIPS)]
    return [
        variant
        for index, variant in enumerate(operator.variants)
        if all(_variant(nth_trial(operator, each, 0, index)[0]) != variant for each in platforms)
    ]


def supports(operator: Operator, platform: Platform) -> bool:
    """Only a lack of SIMT excuses an operator from a platform. Any other refusal is a failure."""
    for index in range(0 if platform.max_threads else 8):
        try:
            draw_trial(operator, platform, Tape(str(index))).plan()
        except ascops.AscopsError as error:
            if isinstance(error, ascops.TilingError) and "needs SIMT" in str(error):
                return False
    return True


def shrink(
    operator: Operator, platform: Platform, choices: Choices, outcome: Outcome
) -> tuple[Choices, Outcome]:
    """Lower one choice at a time, for as long as the trial still fails in the same way."""
    deadline = time.monotonic() + _SHRINKING_SECONDS
    tried = {choices}
    before = None
    while before != choices:
        before, position = choices, 0
        while position < len(choices):
            for value in _lower(choices[position]):
                candidate = (*choices[:position], value, *choices[position + 1 :])
                if len(tried) > _SHRINKING_RUNS or time.monotonic() > deadline:
                    return choices, outcome
                if candidate in tried:
                    continue
                tried.add(candidate)
                tape = Tape(candidate)
                result = draw_trial(operator, platform, tape).run()
                if _kinds(result) & _kinds(outcome):
                    choices, outcome = tape.choices, result
                    break
            else:
                position += 1
    return choices, outcome


def _lower(value: int) -> list[int]:
    """Steps of 64 and 8 keep a size's tail, which is often what fails."""
    steps = (
        0,
        1,
        value % 8,
        value % 64,
        value // 2,
        value - value // 128 * 64,
        value - 8,
        value - 1,
    )
    return sorted({step for step in steps if 0 <= step < value})


def _kinds(outcome: Outcome) -> set[str]:
    return {problem.partition(":")[0] for problem in outcome.problems}


def _variant(trial: Trial) -> str | None:
    try:
        return trial.plan().variant
    except ascops.AscopsError:
        return None

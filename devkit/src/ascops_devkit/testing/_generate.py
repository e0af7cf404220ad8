"""Turns a seed into trials, and a failing trial into a small one."""

import dataclasses
import time

import numpy as np

import ascops
from ascops import Operator, Plan, Platform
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
    inputs = [each.name for each in operator.inputs]
    layouts = {}
    for name in dict.fromkeys(inputs + [each.name for each in operator.outputs]):
        layout = draw.choice(LAYOUTS)
        layouts[name] = layout if strided else CONTIGUOUS
    if draw.chance(0.1):  # The call makes its own outputs.
        layouts = {name: layouts[name] for name in inputs}
    trial = Trial(operator, case, draw.platform, layouts, over_input=draw.chance(0.1))
    if isinstance(_planned(trial), ascops.TilingError):  # It need not fit a shrunken platform.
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
    trials = (draw_trial(operator, platform, Tape(str(index))) for index in range(8))
    return platform.max_threads > 0 or not any(lacks_simt(_planned(trial)) for trial in trials)


def lacks_simt(error: object) -> bool:
    return isinstance(error, ascops.TilingError) and "needs SIMT" in str(error)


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
    plan = _planned(trial)
    return plan.variant if isinstance(plan, Plan) else None


def _planned(trial: Trial) -> Plan | Exception:
    try:
        return trial.plan()
    except Exception as error:  # Running the trial reports it.
        return error

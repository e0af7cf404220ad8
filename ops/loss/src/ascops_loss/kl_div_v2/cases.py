from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._pointwise.cases import PROBABILITIES, draw_case
from ascops_loss._pointwise.references import reduced, wide
from ascops_loss.kl_div_v2.definition import KLDivV2

_LOGARITHMS = {"low": -8, "high": 0}


def draw(d: Draw, operator: Any = KLDivV2) -> Case:
    log_target = d.chance()
    ranges = {"x": _LOGARITHMS, "target": _LOGARITHMS if log_target else PROBABILITIES}
    return draw_case(d, operator, ranges, log_target=log_target)


def allowances(
    x: Array, target: Array, *, reduction: str, log_target: bool
) -> dict[str, Allowance]:
    x, target = wide(x, target)
    p, log_p = (np.exp(target), target) if log_target else (target, np.log(target))
    sizes = np.where(p == 0, 0, p * (np.abs(log_p) + np.abs(x)))
    return {"y": Cancellation(reduced(sizes, reduction))}

from typing import Any

import numpy as np

from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._shared.cross_entropy_reference import labelled, log_softmax
from ascops_loss.cross_entropy_loss.cases import draw as draw_forward
from ascops_loss.fused_cross_entropy.cases import draw_grad


@np.errstate(all="ignore")
def draw(d: Draw) -> Case:
    case = draw_forward(d)
    x, target, weight = case.inputs
    # They are used as given, whether or not they add up to 1.
    log_prob = d.floats(x.shape, x.dtype, -9, 0) if d.chance() else log_softmax(x).astype(x.dtype)
    grad_loss = draw_grad(d, target.shape, case.attrs["reduction"], x.dtype)
    return Case(grad_loss, log_prob, target, weight, **case.attrs)


def allowances(
    *inputs: Any, reduction: str, ignore_index: int, label_smoothing: float
) -> dict[str, Allowance]:
    grad_loss, log_prob, target, weight = inputs
    wide = log_prob.astype(np.float64)
    problem = labelled(wide, target, weight, reduction, ignore_index, label_smoothing)
    return {"x_grad": Cancellation(problem.gradient(grad_loss, sign=1))}

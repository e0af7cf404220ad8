import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Case, Draw
from ascops_loss._pointwise.cases import draw_case, weight_allowance
from ascops_loss._pointwise.references import wide
from ascops_loss.l1_loss_grad.definition import L1LossGrad


def draw(d: Draw) -> Case:
    return draw_case(d, L1LossGrad)


def allowances(
    grads: Array, predict: Array, label: Array, weight: Array | None, *, reduction: str
) -> dict[str, Allowance]:
    x, target, dout, weight = wide(predict, label, grads, weight)
    return weight_allowance(np.abs(x - target), weight, dout, reduction)

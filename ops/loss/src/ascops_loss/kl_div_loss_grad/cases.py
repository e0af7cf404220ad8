import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._pointwise.references import divisor, wide
from ascops_loss.kl_div_loss_grad.definition import KlDivLossGrad
from ascops_loss.kl_div_v2.cases import draw as draw_for


def draw(d: Draw) -> Case:
    return draw_for(d, KlDivLossGrad)


def allowances(
    grad: Array, input: Array, target: Array, *, reduction: str, log_target: bool
) -> dict[str, Allowance]:
    x, target, dout = wide(input, target, grad)
    p, log_p = (np.exp(target), target) if log_target else (1, np.log(target))
    sizes = p * (np.abs(log_p) + np.abs(x) + 1)
    return {"dtarget": Cancellation(dout / divisor(x, reduction) * sizes)}

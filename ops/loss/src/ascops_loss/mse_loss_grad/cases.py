from ascops import Array
from ascops_devkit.testing import Allowance, Case, Draw
from ascops_loss._pointwise.cases import draw_case, weight_allowance
from ascops_loss._pointwise.references import wide
from ascops_loss.mse_loss_grad.definition import MseLossGrad


def draw(d: Draw) -> Case:
    return draw_case(d, MseLossGrad)


def allowances(
    predict: Array, label: Array, dout: Array, weight: Array | None, *, reduction: str
) -> dict[str, Allowance]:
    x, target, dout, weight = wide(predict, label, dout, weight)
    return weight_allowance((x - target) ** 2, weight, dout, reduction)

import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._pointwise.cases import PROBABILITIES, draw_case
from ascops_loss._pointwise.references import divisor, wide
from ascops_loss.binary_cross_entropy_grad.definition import BinaryCrossEntropyGrad


def draw(d: Draw) -> Case:
    return draw_case(d, BinaryCrossEntropyGrad, {"x": PROBABILITIES, "target": PROBABILITIES})


def allowances(
    x: Array, y: Array, grad_output: Array, weight: Array | None, *, reduction: str
) -> dict[str, Allowance]:
    x, dout, weight = wide(x, grad_output, weight)
    return {"dy": Cancellation(dout * weight / divisor(x, reduction) * np.log(x * (1 - x)))}

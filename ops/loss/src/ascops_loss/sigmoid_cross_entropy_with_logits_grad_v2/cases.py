import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._pointwise.references import divisor, wide
from ascops_loss.sigmoid_cross_entropy_with_logits_grad_v2.definition import (
    SigmoidCrossEntropyWithLogitsGradV2,
)
from ascops_loss.sigmoid_cross_entropy_with_logits_v2.cases import draw as draw_for


def draw(d: Draw) -> Case:
    return draw_for(d, SigmoidCrossEntropyWithLogitsGradV2)


def allowances(
    predict: Array,
    target: Array,
    dout: Array,
    weight: Array | None,
    pos_weight: Array | None,
    *,
    reduction: str,
) -> dict[str, Allowance]:
    x, t, dout, weight, pos_weight = wide(predict, target, dout, weight, pos_weight)
    dout = dout * weight / divisor(x, reduction)
    return {
        "gradient": Cancellation(dout * 2 * (1 - t) / (1 + np.exp(-x))),
        "dtarget": Cancellation(dout * 2 * np.logaddexp(0, x)),
    }

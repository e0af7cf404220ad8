import math
from collections.abc import Mapping
from typing import Any

from ascops import Output
from ascops_loss._pointwise.operators import WIDE_OUTPUT, PointwiseLoss, float_inputs
from ascops_loss._shared.nll import REDUCTION
from ascops_loss.smooth_l1_loss_v2.definition import SmoothL1LossV2


class MseLoss(PointwiseLoss):
    """y = weight * (predict - label)^2, reduced. "mean" divides by the sum of the weights.

    The other inputs broadcast to predict. y has its dtype, or with wide_output float32.
    """

    inputs = float_inputs("predict", "label", "weight")
    outputs = (Output("y"),)
    attrs = (REDUCTION, WIDE_OUTPUT)
    kernel = SmoothL1LossV2.kernel
    mean_divides_by_weights = True

    @staticmethod
    def constants(attrs: Mapping[str, Any]) -> dict[str, Any]:
        return {"sigma": math.inf, "inner": 1.0, "outer": 0.0}

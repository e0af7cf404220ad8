from collections.abc import Mapping
from typing import Any

from ascops import Attr, Output
from ascops_loss._pointwise.operators import WIDE_OUTPUT, PointwiseLoss, float_inputs
from ascops_loss._pointwise.steps import Kernel
from ascops_loss._shared.nll import REDUCTION

ATTRS = (
    Attr("sigma", float, default=1.0, minimum=0, finite=False),
    REDUCTION,
    Attr("huber", bool, default=False),
)


class SmoothL1LossV2(PointwiseLoss):
    """loss = weight * (d^2 / (2 sigma) if d < sigma else d - sigma / 2), reduced.

    d = |predict - label|. With huber the loss is sigma times as large. The other inputs broadcast
    to predict. loss has its dtype, or with wide_output float32.
    """

    inputs = float_inputs("predict", "label", "weight")
    outputs = (Output("loss"),)
    attrs = (*ATTRS, WIDE_OUTPUT)
    kernel = Kernel("smooth_l1_loss_v2", "distance_loss")

    @staticmethod
    def constants(attrs: Mapping[str, Any]) -> dict[str, Any]:
        sigma = attrs["sigma"]
        if attrs["huber"]:
            return {"sigma": sigma, "inner": 0.5, "outer": sigma}
        if sigma < 2.0**-126:  # Its inverse might overflow.
            return {"sigma": 0.0, "inner": 0.0, "outer": 1.0}
        return {"sigma": sigma, "inner": 0.5 / sigma, "outer": 1.0}

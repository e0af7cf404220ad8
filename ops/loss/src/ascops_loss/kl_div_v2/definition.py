from collections.abc import Mapping
from typing import Any

from ascops import Attr, Output
from ascops_loss._pointwise.operators import WIDE_OUTPUT, PointwiseLoss, float_inputs
from ascops_loss._pointwise.steps import Kernel

REDUCTION = Attr("reduction", str, default="mean", choices=("none", "mean", "sum", "batchmean"))
ATTRS = (REDUCTION, Attr("log_target", bool, default=False))


class KLDivV2(PointwiseLoss):
    """y = p * (ln p - x), reduced, where target is p, or with log_target ln p. A p of 0 gives 0.

    "batchmean" divides the sum by the size of the first axis. target broadcasts to x. y has the
    dtype of x, or with wide_output float32.
    """

    inputs = float_inputs("x", "target")
    outputs = (Output("y"),)
    attrs = (*ATTRS, WIDE_OUTPUT)
    kernel = Kernel("kl_div_v2", "divergence_loss")

    @staticmethod
    def constants(attrs: Mapping[str, Any]) -> dict[str, Any]:
        return {"log_target": attrs["log_target"]}

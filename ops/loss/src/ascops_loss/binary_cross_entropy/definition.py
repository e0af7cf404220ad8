import numpy as np

from ascops import Array, Output
from ascops.front import surely_within
from ascops_loss._pointwise.operators import WIDE_OUTPUT, PointwiseLoss, float_inputs
from ascops_loss._pointwise.steps import Kernel
from ascops_loss._shared.labels import refuse_any
from ascops_loss._shared.nll import REDUCTION


class BinaryCrossEntropy(PointwiseLoss):
    """output = -weight * (y * ln x + (1 - y) * ln(1 - x)), reduced. A logarithm is at least -100.

    x and y are from 0 to 1. The other inputs broadcast to x. output has its dtype, or with
    wide_output float32.
    """

    inputs = float_inputs("x", "y", "weight")
    outputs = (Output("output"),)
    attrs = (REDUCTION, WIDE_OUTPUT)
    kernel = Kernel("binary_cross_entropy", "probability_loss")

    def check_values(self, x: Array, y: Array, weight: Array | None) -> None:
        check_probabilities("x", x)
        check_probabilities("y", y)


def check_probabilities(name: str, values: Array) -> None:
    if surely_within(values, 0, 1):
        return
    # Read as unsigned, every float outside the range is above 1, so one quick pass clears most.
    bits = np.dtype(f"u{values.itemsize}")
    if values.view(bits).max(initial=0) > np.ones((), values.dtype).view(bits):
        with np.errstate(invalid="ignore"):
            refuse_any(name, values, ~((values >= 0) & (values <= 1)), "from 0 to 1")

from ascops_loss._pointwise.operators import (
    PointwiseGrad,
    float_inputs,
    gradient_outputs,
    output_mask,
)
from ascops_loss._pointwise.steps import Kernel
from ascops_loss._shared.nll import REDUCTION
from ascops_loss.binary_cross_entropy.definition import BinaryCrossEntropy


class BinaryCrossEntropyGrad(PointwiseGrad):
    """The gradients of BinaryCrossEntropy for x and y.

    Each has the shape of x, to which grad_output and the other inputs broadcast, and its own
    input's dtype. One whose output_mask is 0 is absent. x * (1 - x) counts as at least 1e-12.
    """

    inputs = float_inputs("x", "y", "grad_output", "weight")
    outputs = gradient_outputs("output", "dy")
    attrs = (REDUCTION, output_mask(2))
    kernel = Kernel("binary_cross_entropy_grad", "probability_loss_grad")
    loss = BinaryCrossEntropy

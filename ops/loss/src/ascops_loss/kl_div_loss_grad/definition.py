from ascops_loss._pointwise.operators import (
    PointwiseGrad,
    float_inputs,
    gradient_outputs,
    output_mask,
)
from ascops_loss._pointwise.steps import Kernel
from ascops_loss.kl_div_v2.definition import ATTRS, KLDivV2


class KlDivLossGrad(PointwiseGrad):
    """The gradients of KLDivV2 for input and target.

    Each has the shape of input, to which grad and the other inputs broadcast, and its own input's
    dtype. One whose output_mask is 0 is absent.
    """

    inputs = float_inputs("grad", "input", "target")
    outputs = gradient_outputs("y", "dtarget")
    attrs = (*ATTRS, output_mask(2))
    kernel = Kernel("kl_div_loss_grad", "divergence_loss_grad")
    loss = KLDivV2

from ascops_loss._pointwise.operators import (
    PointwiseGrad,
    float_inputs,
    gradient_outputs,
    output_mask,
)
from ascops_loss._pointwise.steps import Kernel
from ascops_loss.smooth_l1_loss_v2.definition import ATTRS, SmoothL1LossV2


class SmoothL1LossGradV2(PointwiseGrad):
    """The gradients of SmoothL1LossV2 for predict, label and weight.

    Each has the shape of predict, to which dout and the other inputs broadcast, and its own input's
    dtype. One whose output_mask is 0 is absent.
    """

    inputs = float_inputs("predict", "label", "dout", "weight")
    outputs = gradient_outputs("gradient", "dlabel", "dweight")
    attrs = (*ATTRS, output_mask(3))
    kernel = Kernel("smooth_l1_loss_grad_v2", "distance_loss_grad")
    loss = SmoothL1LossV2

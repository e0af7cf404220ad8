from ascops_loss._pointwise.operators import (
    PointwiseGrad,
    float_inputs,
    gradient_outputs,
    output_mask,
)
from ascops_loss._shared.nll import REDUCTION
from ascops_loss.mse_loss.definition import MseLoss
from ascops_loss.smooth_l1_loss_grad_v2.definition import SmoothL1LossGradV2


class MseLossGrad(PointwiseGrad):
    """The gradients of MseLoss for predict, label and weight.

    Each has the shape of predict, to which dout and the other inputs broadcast, and its own input's
    dtype. One whose output_mask is 0 is absent.
    """

    inputs = float_inputs("predict", "label", "dout", "weight")
    outputs = gradient_outputs("y", "dlabel", "dweight")
    attrs = (REDUCTION, output_mask(3))
    kernel = SmoothL1LossGradV2.kernel
    loss = MseLoss

from ascops_loss._pointwise.operators import (
    PointwiseGrad,
    float_inputs,
    gradient_outputs,
    output_mask,
)
from ascops_loss._pointwise.steps import Kernel
from ascops_loss._shared.nll import REDUCTION
from ascops_loss.sigmoid_cross_entropy_with_logits_v2.definition import (
    SigmoidCrossEntropyWithLogitsV2,
)


class SigmoidCrossEntropyWithLogitsGradV2(PointwiseGrad):
    """The gradients of SigmoidCrossEntropyWithLogitsV2 for predict and target.

    Each has the shape of predict, to which dout and the other inputs broadcast, and its own input's
    dtype. One whose output_mask is 0 is absent.
    """

    inputs = float_inputs("predict", "target", "dout", "weight", "pos_weight")
    outputs = gradient_outputs("gradient", "dtarget")
    attrs = (REDUCTION, output_mask(2))
    kernel = Kernel("sigmoid_cross_entropy_with_logits_grad_v2", "logit_loss_grad")
    loss = SigmoidCrossEntropyWithLogitsV2

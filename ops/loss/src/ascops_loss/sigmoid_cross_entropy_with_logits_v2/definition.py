from ascops import Output
from ascops_loss._pointwise.operators import WIDE_OUTPUT, PointwiseLoss, float_inputs
from ascops_loss._pointwise.steps import Kernel
from ascops_loss._shared.nll import REDUCTION


class SigmoidCrossEntropyWithLogitsV2(PointwiseLoss):
    """loss = -weight * (pos_weight * target * ln s + (1 - target) * ln(1 - s)), reduced.

    s = sigmoid(predict). The other inputs broadcast to predict. loss has its dtype, or with
    wide_output float32.
    """

    inputs = float_inputs("predict", "target", "weight", "pos_weight")
    outputs = (Output("loss"),)
    attrs = (REDUCTION, WIDE_OUTPUT)
    kernel = Kernel("sigmoid_cross_entropy_with_logits_v2", "logit_loss")

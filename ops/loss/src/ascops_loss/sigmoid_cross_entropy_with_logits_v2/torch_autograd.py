from ascops_loss._pointwise.autograd import register
from ascops_loss.sigmoid_cross_entropy_with_logits_grad_v2.definition import (
    SigmoidCrossEntropyWithLogitsGradV2,
)

register(
    "sigmoid_cross_entropy_with_logits_v2",
    "sigmoid_cross_entropy_with_logits_grad_v2",
    SigmoidCrossEntropyWithLogitsGradV2,
)

import ascops
from ascops_loss.nll_loss.definition import NLLLoss
from ascops_loss.nll_loss_grad.definition import NLLLossGrad
from ascops_loss.sparse_softmax_cross_entropy_with_logits.definition import (
    SparseSoftmaxCrossEntropyWithLogits,
)

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [NLLLoss(), NLLLossGrad(), SparseSoftmaxCrossEntropyWithLogits()]

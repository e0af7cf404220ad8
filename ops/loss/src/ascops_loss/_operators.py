"""One instance of each operator, so that every caller shares its cache of plans."""

from ascops_loss.ctc_loss_v2.definition import CTCLossV2
from ascops_loss.ctc_loss_v2_grad.definition import CTCLossV2Grad
from ascops_loss.nll_loss.definition import NLLLoss
from ascops_loss.nll_loss_grad.definition import NLLLossGrad
from ascops_loss.sparse_softmax_cross_entropy_with_logits.definition import (
    ScaledCrossEntropy,
    SparseSoftmaxCrossEntropyWithLogits,
)

CTC, CTC_GRAD = CTCLossV2(), CTCLossV2Grad()
NLL, NLL_GRAD = NLLLoss(), NLLLossGrad()
CROSS_ENTROPY, SCALED_CROSS_ENTROPY = SparseSoftmaxCrossEntropyWithLogits(), ScaledCrossEntropy()

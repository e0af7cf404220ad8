"""One instance of each operator, so that every caller shares its cache of plans."""

from ascops import Operator
from ascops_loss._cross_entropy_operator import CrossEntropy
from ascops_loss._ctc_operator import Ctc
from ascops_loss.nll_loss.definition import NLLLoss
from ascops_loss.nll_loss_grad.definition import NLLLossGrad


# For these two a bad label makes its loss NaN, which saves a pass over the labels.
class _LenientNLLLoss(NLLLoss):
    check_values = Operator.check_values


class _LenientCrossEntropy(CrossEntropy):
    check_values = Operator.check_values


NLL, NLL_GRAD = NLLLoss(), NLLLossGrad()
CROSS_ENTROPY, CTC = CrossEntropy(), Ctc()
LENIENT_NLL, LENIENT_CROSS_ENTROPY = _LenientNLLLoss(), _LenientCrossEntropy()

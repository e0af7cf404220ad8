import ascops
from ascops_loss._operators import CROSS_ENTROPY, CTC, CTC_GRAD, NLL, NLL_GRAD

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [CROSS_ENTROPY, CTC, CTC_GRAD, NLL, NLL_GRAD]

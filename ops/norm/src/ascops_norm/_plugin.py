import ascops
from ascops_norm._functions import BN_INFER, CAST, RMS_NORM

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [BN_INFER, CAST, RMS_NORM]

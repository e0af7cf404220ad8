import ascops
from ascops_norm._functions import ADD_RMS_NORM, BN_INFER, CAST, RMS_NORM, RMS_NORM_GRAD

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [ADD_RMS_NORM, BN_INFER, CAST, RMS_NORM, RMS_NORM_GRAD]

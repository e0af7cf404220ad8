import ascops
from ascops_random._draw import NORMAL_V2, NORMAL_V3

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [NORMAL_V2, NORMAL_V3]

import ascops
from ascops_loss._operators import REGISTERED

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return list(REGISTERED)

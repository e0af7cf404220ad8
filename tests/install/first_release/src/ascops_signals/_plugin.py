import ascops
from ascops_signals.baseline.definition import Baseline

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [
        Baseline(),
    ]

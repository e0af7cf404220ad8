from collections.abc import Iterable

import ascops

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return ascops.find_operators(__name__)


@ascops.hookimpl
def ascops_replacements() -> Iterable[object]:
    from ascops_loss.torch._swaps import REPLACEMENTS

    return REPLACEMENTS

import ascops

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return ascops.find_operators(__name__)


@ascops.hookimpl
def ascops_replacements() -> list[object]:
    import torch

    from ascops.torch import Replacement
    from ascops_random.torch import Dropout

    return [Replacement(torch.nn.Dropout, Dropout)]

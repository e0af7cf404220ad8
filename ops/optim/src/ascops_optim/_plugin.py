import ascops
from ascops_optim._functions import KERAS_MOMENTUM, PART1, PART2, PART3, PART4, RMS_PROP

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [PART1, PART2, PART3, PART4, KERAS_MOMENTUM, RMS_PROP]

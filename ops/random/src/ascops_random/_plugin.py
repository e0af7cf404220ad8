import ascops
from ascops_random.stateless_random_normal_v2.definition import StatelessRandomNormalV2
from ascops_random.stateless_random_normal_v3.definition import StatelessRandomNormalV3

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return [StatelessRandomNormalV2(), StatelessRandomNormalV3()]

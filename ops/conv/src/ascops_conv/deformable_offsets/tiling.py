from ascops import KernelSource, Plan
from ascops_conv._sampling import Sampling

_SOURCE = KernelSource(__file__)


def plan(sampling: Sampling) -> Plan:
    if sampling.positions == 0:
        return Plan("empty")
    launch = sampling.by_position(_SOURCE, "deformable_offsets", sampling.group_channels)
    return Plan("gather", (launch,))

from ascops import DType, Plan, Platform
from ascops_conv._shared.convolution import Convolution

VARIANTS = ("empty",)


def plan(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan:
    return Plan("empty")

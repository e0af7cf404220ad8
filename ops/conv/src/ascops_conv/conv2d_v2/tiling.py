from ascops import DType, KernelSource, Plan, Platform
from ascops_conv._depthwise import tiling as depthwise
from ascops_conv._shared import correlation
from ascops_conv._shared.convolution import Convolution

VARIANTS = (*correlation.VARIANTS, *depthwise.VARIANTS.values())
ON_THE_CUBE = correlation.Direction(KernelSource(__file__), "conv2d_v2", "x", backward=False)


def plan(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan:
    arguments = c, dtype, has_bias, platform
    return depthwise.convolve(*arguments, backward=False) or ON_THE_CUBE.plan(*arguments)

import numpy as np

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, TensorDesc
from ascops_conv._shared.relaying import convert
from ascops_conv._shared.sampling import Sampling

_SOURCE = KernelSource(__file__)


def plan(sampling: Sampling) -> Plan:
    if sampling.all_taps == 0:
        return Plan("empty")
    x, platform = sampling.x, sampling.platform
    # Each sample reads four elements, and a CPU's threads widen them slowly. The copy is made only
    # where it is no larger than y.
    dense = sampling.all_taps * sampling.group_channels >= 2 * x.size
    widened = platform.is_host and x.dtype == np.float16 and dense
    launch = sample(sampling, FLOAT32 if widened else x.dtype, x.dtype, x.dtype)
    launch = launch.bind(shifts="offsets", masks="offsets")
    if not widened:
        return Plan("gather", (launch,))
    widen = convert(x.size, x.dtype, FLOAT32, platform).bind(source="x", target="wide")
    scratch = {"wide": TensorDesc(x.shape, FLOAT32)}
    return Plan.chain("widened", widen, launch.bind(x="wide"), scratch=scratch)


def sample(sampling: Sampling, *types: DType) -> Launch:
    """For the dtypes of x, the offsets and y."""
    return sampling.launch(_SOURCE, "deformable_offsets", types, sampling.group_channels)

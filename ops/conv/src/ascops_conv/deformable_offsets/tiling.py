import numpy as np

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform
from ascops.tiling import split_flat, tile_bytes
from ascops_conv._sampling import Sampling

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
    widen = convert(x.size, x.dtype, FLOAT32, platform).bind(source="x", target="workspace")
    return Plan("widened", (widen, launch.bind(x="workspace")), workspace_bytes=4 * x.size)


def sample(sampling: Sampling, x: DType, offsets: DType, y: DType) -> Launch:
    types = (x, offsets, y)
    return sampling.by_block(_SOURCE, "deformable_offsets", types, sampling.group_channels)


def convert(elements: int, source: DType, target: DType, platform: Platform) -> Launch:
    def ub_bytes(tile: int) -> int:
        return sum(tile_bytes(each, tile, platform.buffers) for each in (source, target))

    cores, tile = split_flat(platform, elements, 6 * elements, ub_bytes)
    tiling = {"elements": elements, "tile": tile, "buffers": platform.buffers}
    return _SOURCE.launch(
        "deformable_offsets_convert", (source, target), tiling, cores=cores, ub_bytes=ub_bytes(tile)
    )

from collections.abc import Callable

from ascops import FLOATS, KernelSource, Launch, Plan
from ascops.tiling import split_flat, tile_bytes
from ascops_conv._sampling import Sampling, is_cpu

_SOURCE = KernelSource(__file__)
_FLOAT32 = FLOATS[0]


def plan(sampling: Sampling) -> Plan:
    """A chip adds with atomics. On a CPU those are slow, and their order depends on its threads."""
    if sampling.positions == 0:
        return Plan("empty")
    x, buffers = sampling.x, sampling.platform.buffers
    if is_cpu(sampling.platform):
        variant = "owned_rows"
        add = sampling.by_band(_SOURCE, "deformable_offsets_grad_owned_rows", _bands(sampling))
    else:
        variant = "atomic"
        add = sampling.by_position(
            _SOURCE, "deformable_offsets_grad_atomic", sampling.group_channels
        )
    launches = (
        sampling.by_position(_SOURCE, "deformable_offsets_grad_offsets", sampling.geometry.taps),
        _flat(sampling, "deformable_offsets_grad_clear", lambda tile: 4 * tile),
        add,
    )
    if x.dtype == _FLOAT32:
        return Plan(variant, launches)
    rounding = _flat(
        sampling,
        "deformable_offsets_grad_round",
        lambda tile: tile_bytes(_FLOAT32, tile, buffers) + tile_bytes(x.dtype, tile, buffers),
    )
    return Plan(variant, (*launches, rounding), workspace_bytes=4 * x.size)


def _bands(sampling: Sampling) -> int:
    """Every band has a core, which looks at all its image's taps: few channels repay few bands."""
    images, height = sampling.x.shape[:2]
    cores = sampling.cores(images * height)
    return max(1, min(cores // images, 2 + sampling.group_channels // 32))


def _flat(sampling: Sampling, entry: str, ub_bytes: Callable[[int], int]) -> Launch:
    """A launch over the float32 sums of grad_x."""
    x, platform = sampling.x, sampling.platform
    cores, tile = split_flat(platform, x.size, 4 * x.size, ub_bytes)
    tiling = {"elements": x.size, "tile": tile, "buffers": platform.buffers}
    return _SOURCE.launch(entry, (x.dtype,), tiling, cores=cores, ub_bytes=ub_bytes(tile))

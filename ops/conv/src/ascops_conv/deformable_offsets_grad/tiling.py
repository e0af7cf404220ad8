from ascops import FLOAT32, KernelSource, Launch, Plan, Platform
from ascops.tiling import ceil_div, split_flat
from ascops_conv._sampling import Sampling
from ascops_conv.deformable_offsets.tiling import convert

_SOURCE = KernelSource(__file__)


def plan(sampling: Sampling) -> Plan:
    """A chip adds with atomics. On a CPU those are slow, and their order depends on its threads."""
    if sampling.all_taps == 0:
        return Plan("empty")
    x, platform = sampling.x, sampling.platform
    offsets = sampling.by_block(
        _SOURCE, "deformable_offsets_grad_offsets", (x.dtype,), sampling.block[1]
    )
    end = x.size * (1 if x.dtype == FLOAT32 else 2)  # Of `lost` in the workspace, in floats.
    if platform.is_host:
        variant = "owned_rows"
        add = sampling.by_band(_SOURCE, "deformable_offsets_grad_owned_rows", _bands(sampling))
        # Only the counts start at 0, so the pages of `lost` mostly stay untouched.
        cleared = range(end, end + ceil_div(x.size // sampling.group_channels, 2))
    else:
        variant = "atomic"
        add = sampling.by_block(
            _SOURCE, "deformable_offsets_grad_atomic", (x.dtype,), sampling.group_channels
        )
        cleared = range(end - x.size, end)
    clears = (_clear(range(x.size), platform), _clear(cleared, platform).bind(sums="workspace"))
    launches, workspace_bytes = (offsets, *clears, add), 4 * cleared.stop
    if x.dtype == FLOAT32:
        return Plan(variant, tuple(each.bind(sums="grad_x") for each in launches), workspace_bytes)
    # The start of the workspace holds x in float32, and then the sums.
    launches_in_float32 = (
        convert(x.size, x.dtype, FLOAT32, platform).bind(source="x", target="workspace"),
        *(each.bind(x="workspace", sums="workspace") for each in launches),
        convert(x.size, FLOAT32, x.dtype, platform).bind(source="workspace", target="grad_x"),
    )
    return Plan(variant, launches_in_float32, workspace_bytes)


def _bands(sampling: Sampling) -> int:
    """Every band has a core, which looks at all its image's taps: few channels repay few bands."""
    images, height = sampling.x.shape[:2]
    cores = sampling.cores(images * height)
    repaid = 1 if sampling.group_channels < 8 else 2 + sampling.group_channels // 32
    return max(1, min(cores // images, repaid))


def _clear(floats: range, platform: Platform) -> Launch:
    elements = len(floats)
    cores, tile = split_flat(platform, elements, 4 * elements, lambda tile: 4 * tile)
    tiling = {"first": floats.start, "elements": elements, "tile": tile}
    return _SOURCE.launch(
        "deformable_offsets_grad_clear", (), tiling, cores=cores, ub_bytes=4 * tile
    )

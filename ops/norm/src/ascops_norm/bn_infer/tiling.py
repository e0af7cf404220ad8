import math

from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import (
    MOST_REPEATS,
    REPEAT,
    ceil_div,
    cores_for,
    largest_fit,
    pitch,
    round_up,
    split_flat,
    step_tile,
    tile_bytes,
)

_SOURCE = KernelSource(__file__)
_MOST_SHORT_PLANE = 512  # A tile then holds 16 or more, and a repeat stride reaches the next.
_MOST_SCALAR_COPIES = 1024  # The scalar pipe repeats parameters until they fill whole blocks.


def plan(x: TensorDesc, channels: int, format: str, platform: Platform, epsilon: float) -> Plan:
    """Every format is [outer, groups, rows, width], with channel = group * width + column."""
    if x.size == 0:
        return Plan("empty")
    if format == "NC1HWC0":
        outer, groups, width = x.shape[0], x.shape[1], x.shape[4]
    elif format.endswith("C") or math.prod(x.shape[2:]) == 1:
        outer, groups, width = 1, 1, channels
    else:
        outer, groups, width = x.shape[0], channels, 1
    rows = x.size // (outer * groups * width)

    def ub_bytes(tile: int, span: int) -> int:
        """`span` is the length of the four parameter buffers."""
        return 2 * tile_bytes(x.dtype, tile, platform.buffers) + 4 * 4 * round_up(span, REPEAT)

    def blocks_bytes(span: int) -> int:
        return 3 * 32 * round_up(span, 8)

    def short_planes_bytes(span: int) -> int:
        return ub_bytes(span * pitch(rows, x.dtype), span) + blocks_bytes(span)

    is_short = width == 1 and rows <= _MOST_SHORT_PLANE and not platform.is_host
    blocks = 0
    if is_short and short_planes_bytes(1) <= platform.ub_bytes:
        cores = cores_for(platform, outer * groups, 2 * x.nbytes)
        most = min(platform.tile_elements // rows, outer * groups // cores, groups, MOST_REPEATS)
        span = largest_fit(platform.ub_bytes, short_planes_bytes, most)
        span = ceil_div(groups, ceil_div(groups, span))
        tile, blocks = span * pitch(rows, x.dtype), blocks_bytes(span)
        variant, entry, step_rows = "channels_first", "bn_infer_short_planes", 1
    elif width == 1:
        span = min(channels, REPEAT)
        cores, tile = split_flat(
            platform, x.size, 2 * x.nbytes, lambda tile: ub_bytes(tile, span), steps=True
        )
        variant, entry, step_rows = "channels_first", "bn_infer_channels_first", 1
    else:
        most = min(step_tile(platform), round_up(x.size, REPEAT))
        tile = largest_fit(platform.ub_bytes, lambda tile: ub_bytes(tile, tile), most, REPEAT)
        room = largest_fit(platform.ub_bytes, lambda span: ub_bytes(tile, span), 8192, REPEAT)
        cores = cores_for(platform, platform.cores, 2 * x.nbytes)
        step_rows = _step_rows(
            width, min(max(tile, _MOST_SCALAR_COPIES), x.size // cores), room, rows
        )
        span = min(step_rows * width, room)
        cores = min(cores, outer * groups * ceil_div(width, span) * ceil_div(rows, step_rows))
        variant = "channels_last" if width <= span else "split_channels"
        entry = "bn_infer_channels_last"

    tiling = {
        "outer": outer,
        "groups": groups,
        "rows": rows,
        "width": width,
        "channels": channels,
        "span": span,
        "step_rows": step_rows,
        "tile": tile,
        "buffers": platform.buffers,
        "epsilon": epsilon,
        "stream": x.nbytes >= platform.stream_bytes,
    }
    needed = ub_bytes(tile, span) + blocks
    launch = _SOURCE.launch(entry, (x.dtype,), tiling, cores=cores, ub_bytes=needed)
    return Plan(variant, (launch,))


def _step_rows(width: int, wanted: int, room: int, rows: int) -> int:
    """The rows that are taken as one, with the parameters repeated, to fill `wanted` elements."""
    aligned = 8 // math.gcd(width, 8)  # This many rows fill whole blocks of float.
    if aligned * width > _MOST_SCALAR_COPIES and aligned > 1:
        count = min(wanted, _MOST_SCALAR_COPIES) // width
    else:
        if math.lcm(width, REPEAT) <= wanted:  # Then no tile is short.
            aligned = REPEAT // math.gcd(width, REPEAT)
        count = max(wanted // width // aligned, 1) * aligned
    return max(1, min(count, room // width, rows))

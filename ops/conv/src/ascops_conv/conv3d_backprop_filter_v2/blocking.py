"""How a filter gradient is cut into products that fit the cube."""

from typing import NamedTuple

from ascops import DType, Platform
from ascops.drivers import CubeBuffers
from ascops.tiling import ceil_div, evenly, for_threads, round_up
from ascops_conv._shared.blocking import MOST_STRIP_ROWS, MOST_TAPS, Walk, halved, l0_elements
from ascops_conv._shared.convolution import Convolution


class Sizes(NamedTuple):
    """Of products: filters by pixels, times pixels by columns."""

    filters: int
    columns: int
    pixels: int
    run_pixels: int
    """Those that are added up in L0C."""
    part_pixels: int
    """The least that repay one more copy of the sums."""
    core_work: int
    """The multiply-adds that are worth another core."""
    cores: int


# On a CPU the operands of a product share the L2 cache, and its Mmad adds up each product apart.
_HOST = Sizes(256, 576, 200, 1 << 15, 768, 1 << 20, 16)
_CHIP = Sizes(128, 256, 256, 1 << 11, 256, 1 << 16, 64)


class Blocking(NamedTuple):
    tile: tuple[int, int]
    filters: int
    channels: int
    taps: tuple[int, int]
    parts: int
    run: int
    one_run: bool
    """Whether each part has no more than that."""
    buffers: CubeBuffers
    cores: int


def blocking(
    c: Convolution, dtype: DType, skips_columns: bool, most_parts: int, platform: Platform
) -> Blocking:
    sizes = _HOST if platform.is_host else _CHIP
    down, across = (Walk(a.outputs, a.kernel, a.stride, a.dilation) for a in (c.height, c.width))
    across = across._replace(skips=skips_columns)
    strip, buffers = 32 // dtype.itemsize, platform.buffers
    left, right, sums = l0_elements(dtype, platform)

    m = evenly(c.group_filters, min(sizes.filters, left // 16, sums // 16), 16)
    most = min(sizes.columns, right // 16, sums // m) // 16 * 16 // strip  # Strips along n.
    column_taps = evenly(across.taps, min(most, MOST_TAPS))
    row_taps = evenly(down.taps, min(most, MOST_TAPS) // column_taps)
    all_strips = ceil_div(c.group_channels, strip)

    def most_strips() -> int:
        taps = row_taps * column_taps
        return evenly(all_strips, most // taps) if taps == down.taps * across.taps else 1

    n = round_up(most_strips() * row_taps * column_taps * strip, 16)
    most_pixels = min(sizes.pixels, left // m // 16 * 16, right // n // 16 * 16)
    columns = evenly(across.outputs, most_pixels)
    rows = evenly(down.outputs, most_pixels // columns) if columns == across.outputs else 1
    while True:  # Until the window fits L1, beside the gradient.
        row_taps = row_taps if column_taps == across.taps else 1
        k = round_up(rows * columns, 16)
        staged = (platform.l1_bytes // buffers - m * k * dtype.itemsize) // 32
        window = down.reach(rows, row_taps) * across.reach(columns, column_taps)
        if window <= min(staged, MOST_STRIP_ROWS) or window == 1:
            break
        rows, row_taps, columns, column_taps = halved(across, rows, row_taps, columns, column_taps)
    strips = evenly(all_strips, min(most_strips(), staged // window))
    n = round_up(strips * row_taps * column_taps * strip, 16)

    tiles = c.batch * ceil_div(down.outputs, rows) * ceil_div(across.outputs, columns)
    blocks = c.groups * ceil_div(c.group_filters, m) * ceil_div(all_strips, strips)
    blocks *= ceil_div(down.taps, row_taps) * ceil_div(across.taps, column_taps)
    pixels = c.batch * down.outputs * across.outputs
    cores = max(
        1, min(blocks * m * n * pixels // sizes.core_work, sizes.cores, platform.cube_cores)
    )
    parts = max(1, min(cores // blocks, pixels // sizes.part_pixels, tiles, most_parts))
    parts = for_threads(platform, parts)
    run = min(max(1, sizes.run_pixels // (rows * columns)), 256)
    room = CubeBuffers(m * k, m * k, strips * window * strip, k * n, m * n, 0, buffers)
    return Blocking(
        (rows, columns),
        m,
        strips * strip,
        (row_taps, column_taps),
        parts,
        run,
        tiles <= parts * run,
        room,
        min(cores, blocks * parts),
    )

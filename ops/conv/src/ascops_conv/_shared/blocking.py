"""How a correlation (correlation.h) is cut into products that fit the cube."""

from typing import NamedTuple

from ascops import DType, Platform
from ascops.drivers import CubeBuffers
from ascops.tiling import ceil_div, evenly, for_threads, greater, lesser, round_up

MOST_STRIP_ROWS = 16_384
"""What a copy into L1 can step over."""
MOST_TAPS = 255


class Walk(NamedTuple):
    """Along one axis. Where a launch makes several correlations, the most of each."""

    outputs: int
    taps: int
    stride: int
    dilation: int
    skips: bool = True
    """Whether a copy can leave out the positions that nothing reads."""
    most_tile: int = 1 << 30

    def reach(self, outputs: int, taps: int) -> int:
        """The positions that L1 gets for these."""
        if self.skips and 1 in (outputs, taps):
            return outputs * taps
        return (outputs - 1) * self.stride + (taps - 1) * self.dilation + 1


class Sizes(NamedTuple):
    """Of products: pixels by k, times k by filters."""

    pixels: int
    filters: int
    weights: int
    """k times the filters, unless a strip of every tap or all of k needs a little more."""
    core_pixels: int
    """The least that repay a core for loading the weights."""
    least_cores: int
    """Unless there is too little work. Fewer would leave most machines' threads idle."""
    core_work: int
    """The multiply-adds that are worth another core."""


# On a CPU the operands of a product share the L2 cache.
HOST_SIZES = Sizes(
    pixels=112, filters=256, weights=24 << 10, core_pixels=768, least_cores=8, core_work=1 << 19
)
_CHIP_SIZES = Sizes(
    pixels=128, filters=128, weights=1 << 20, core_pixels=1, least_cores=1, core_work=1 << 16
)


class Blocking(NamedTuple):
    tile: tuple[int, int]
    chunk_taps: tuple[int, int]
    chunk_channels: int
    block_filters: int
    run: int
    staged_taps: int
    buffers: CubeBuffers
    cores: int


def blocking(
    down: Walk,
    across: Walk,
    counts: tuple[int, int, int, int],
    adjacent_taps: int,
    dtype: DType,
    has_bias: bool,
    platform: Platform,
) -> Blocking:
    """`counts` are the images, the groups, and a group's channels and filters.

    `adjacent_taps` are a filter's taps if one copy can bring them all into L1, and else 0.
    """
    images, groups, channels, filters = counts
    sizes = HOST_SIZES if platform.is_host else _CHIP_SIZES
    strip, buffers = 32 // dtype.itemsize, platform.buffers
    left, right, sums = l0_elements(dtype, platform)

    # A core loads weights for its filters and windows for its pixels, so its share of the result
    # should be about square. Windows that several taps read cost less.
    share = images * down.outputs * across.outputs * groups * filters // sizes.least_cores
    side_bits = ceil_div((share if down.taps * across.taps == 1 else share // 4).bit_length(), 2)
    n = lesser(sizes.filters, greater(64, 1 << side_bits >> 1))
    n = evenly(filters, min(n, platform.bias_bytes // 4, right // strip, sums // 16), 16)
    most_pixels = min(sizes.pixels, sums // n // 16 * 16, left // strip // 16 * 16)
    columns = evenly(across.outputs, min(most_pixels, across.most_tile), 16)
    columns = min(columns, across.outputs)
    rows = evenly(down.outputs, min(most_pixels // columns, down.most_tile))

    # A chunk of k is made of strips of channels, one for each tap.
    each_strip = down.taps * across.taps * strip
    whole = ceil_div(channels, strip) * each_strip
    wanted = whole if whole * n <= 2 * sizes.weights else max(sizes.weights // n, each_strip)
    most = min(wanted, left // round_up(rows * columns, 16), right // n, 4095) // strip
    staged = platform.l1_bytes // (32 * buffers) - most * n - n // 8  # Strips of one pixel.
    most_taps = min(most, MOST_TAPS, MOST_STRIP_ROWS // n)
    column_taps = evenly(across.taps, most_taps)
    row_taps = evenly(down.taps, most_taps // column_taps)
    if down.reach(rows, row_taps) > rows * row_taps:  # Most rows would be loaded for nothing.
        row_taps = 1
    while True:
        window = down.reach(rows, row_taps) * across.reach(columns, column_taps)
        if window <= min(staged, MOST_STRIP_ROWS):
            break
        rows, row_taps, columns, column_taps = halved(across, rows, row_taps, columns, column_taps)
    taps, pixels = row_taps * column_taps, rows * columns
    window = max(window, pixels)
    strips = evenly(ceil_div(channels, strip), min(most // taps, staged // window))
    k, m = strips * taps * strip, round_up(pixels, 16)

    tiles = images * ceil_div(down.outputs, rows) * ceil_div(across.outputs, columns)
    products = tiles * groups * ceil_div(filters, n)
    repaid = max(sizes.least_cores, products * pixels // sizes.core_pixels)
    worth = max(1, min(products, repaid, products * pixels * n * whole // sizes.core_work))
    cores = min(for_threads(platform, worth), platform.cube_cores)

    spare = staged - strips * window + most * n
    if taps < down.taps * across.taps or adjacent_taps * n > min(spare // strips, MOST_STRIP_ROWS):
        adjacent_taps = 0
    weights = strips * max(taps, adjacent_taps) * strip * n
    run = 1 if k == whole else evenly(min(tiles, ceil_div(products, cores)), sums // (m * n))
    room = CubeBuffers(
        strips * window * strip, m * k, weights, k * n, run * m * n, n * has_bias, buffers
    )
    return Blocking(
        (rows, columns), (row_taps, column_taps), strips * strip, n, run, adjacent_taps, room, cores
    )


def halved(
    across: Walk, rows: int, row_taps: int, columns: int, column_taps: int
) -> tuple[int, int, int, int]:
    """A smaller window. Its rows go first, since long runs of memory copy best."""
    if row_taps > 1:
        return rows, row_taps // 2, columns, column_taps
    if rows > 1:
        return rows // 2, 1, columns, column_taps
    if across.reach(columns, 1) > across.reach(1, column_taps):
        return 1, 1, columns // 2, column_taps
    return 1, 1, columns, column_taps // 2


def l0_elements(dtype: DType, platform: Platform) -> tuple[int, int, int]:
    """The most in one buffer of L0A, L0B and L0C."""
    held = platform.buffers * (4 if platform.is_host else dtype.itemsize)  # A CPU widens operands.
    sums = platform.l0c_bytes // (4 * platform.buffers)
    return platform.l0a_bytes // held, platform.l0b_bytes // held, sums

"""For tiling rules: arithmetic that every operator needs."""

from collections.abc import Callable

from ascops._dtypes import FLOAT32, DType
from ascops._plan import require_simt
from ascops._platforms import Platform
from ascops._symbols import ceil_div, greater, lesser

__all__ = [
    "MOST_REPEATS",
    "REPEAT",
    "ceil_div",
    "cores_for",
    "evenly",
    "float_bytes",
    "for_threads",
    "greater",
    "largest_fit",
    "lesser",
    "pitch",
    "require_simt",
    "round_up",
    "row_sum_bytes",
    "split_flat",
    "step_tile",
    "tile_bytes",
    "totals_bytes",
]

REPEAT = 64
"""The floats in one repeat of a vector call."""
MOST_REPEATS = 248
"""A repeat count has 8 bits, and Brcb takes rows in eights."""


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def evenly(size: int, most: int, multiple: int = 1) -> int:
    """The size of the fewest equal parts that are at most `most`."""
    return round_up(ceil_div(size, ceil_div(size, max(multiple, most - most % multiple))), multiple)


def pitch(count: int, dtype: DType) -> int:
    """The elements that a row of `count` takes in UB, where rows start on 32-byte blocks."""
    return round_up(count, 32 // dtype.itemsize)


def float_bytes(*counts: int) -> int:
    """The UB of buffers that hold these numbers of floats."""
    return sum(round_up(4 * count, 32) for count in counts)


def tile_bytes(dtype: DType, tile: int, buffers: int) -> int:
    """The UB of a TileReader or TileWriter (ascops/tiles.h)."""
    widened = 0 if dtype == FLOAT32 else float_bytes(tile)
    return buffers * round_up(tile * dtype.itemsize, 32) + widened


def row_sum_bytes(tile: int) -> int:
    """The UB of a RowSum (ascops/sums.h)."""
    return float_bytes(tile, tile // REPEAT, 1, REPEAT // 2)


def totals_bytes(most: int) -> int:
    """The UB of a Totals (ascops/sums.h)."""
    return float_bytes(most, most, lesser(most, 512))


def for_threads(platform: Platform, cores: int) -> int:
    """On a CPU, rounded down to a power of two: threads take whole cores, and mostly come so."""
    return 1 << (cores.bit_length() - 1) if platform.is_host else cores


def cores_for(platform: Platform, items: int, traffic: int) -> int:
    """The cores worth using for `items` independent pieces that move `traffic` bytes in all."""
    worth = for_threads(platform, greater(1, traffic // platform.core_bytes))
    return greater(1, lesser(platform.cores, items, worth))


def largest_fit(available: int, needed: Callable[[int], int], most: int, step: int = 1) -> int:
    """The largest multiple of `step`, up to `most`, whose `needed` bytes are `available`.

    If there is none it gives `step`, and the plan's validator reports what that needs.
    """
    count = greater(1, most // step)
    if needed(step * count) <= available:
        return step * count
    # The search starts from below, so that its recording serves any `most` that is too large.
    fits, too_many = 1, 2
    while too_many < count and needed(step * too_many) <= available:
        fits, too_many = too_many, 2 * too_many
    while too_many - fits > 1:
        middle = (fits + too_many) // 2
        if middle < count and needed(step * middle) <= available:
            fits = middle
        else:
            too_many = middle
    return step * fits


def step_tile(platform: Platform) -> int:
    """The largest useful tile for `ForEachTile` (ascops/kernel.h)."""
    return min(platform.step_elements, platform.tile_elements)


def split_flat(
    platform: Platform,
    elements: int,
    traffic: int,
    ub_bytes: Callable[[int], int],
    *,
    steps: bool = False,
) -> tuple[int, int]:
    """The cores and the tile for a kernel that walks `ShareOf(elements, tile)`.

    `steps` says that it does so with `ForEachTile`.
    """
    step = platform.vector_bytes // 4
    cores = cores_for(platform, ceil_div(elements, step), traffic)
    share = round_up(ceil_div(elements, cores), step)
    most = step_tile(platform) if steps else platform.tile_elements
    most = largest_fit(platform.ub_bytes, ub_bytes, most, step)
    # Equal tiles, so that no core is left with one more than the others.
    tile = evenly(share, most, step)
    return lesser(cores, ceil_div(elements, tile)), tile

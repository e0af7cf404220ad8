"""How many threads a thread function gets."""

from ascops import Platform
from ascops.tiling import greater, lesser, require_simt, round_up

_MOST = 512  # kMostThreads in ascops/simt.h.
WARP = 32


def threads_for(platform: Platform, items: int) -> int:
    """Whole warps, and no more than `items` need."""
    require_simt(platform)
    return lesser(platform.max_threads, _MOST, round_up(greater(items, 1), WARP))


def block_for(platform: Platform, cols: int, rows: int) -> tuple[int, int]:
    """A block's width and height, for loops over `rows` rows of `cols` items."""
    width = threads_for(platform, cols)
    return width, greater(1, lesser(rows, threads_for(platform, _MOST) // width))

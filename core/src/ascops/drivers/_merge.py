"""The tiling of ascops/formula/merge.h."""

from typing import NamedTuple

from ascops._dtypes import FLOAT32, DType
from ascops._platforms import Platform
from ascops.tiling import largest_fit, split_flat, tile_bytes, totals_bytes

_MOST_COPIED_ROWS = 4095


class Merge(NamedTuple):
    cores: int
    ub_bytes: int
    tile: int
    batch: int


def merge(platform: Platform, parts: int, length: int, dtypes: list[DType]) -> Merge:
    """For arrays of these dtypes, each the sum of `parts` parts of `length` floats."""

    def ub_bytes(tile: int, batch: int = 1) -> int:
        written = max(tile_bytes(dtype, tile, platform.buffers) for dtype in dtypes)
        return tile_bytes(FLOAT32, batch * tile, platform.buffers) + written + totals_bytes(tile)

    cores, tile = split_flat(platform, length, 4 * (parts + 1) * length, ub_bytes)
    # A part's tile may be a few hundred bytes, so a chip fetches several with one copy.
    batch = 1
    if not platform.is_host and length > 1 and 4 * length < 1 << 32:  # A stride has 32 bits.
        most = min(parts // platform.buffers, platform.tile_elements // tile, _MOST_COPIED_ROWS)
        batch = largest_fit(platform.ub_bytes, lambda n: ub_bytes(tile, n), most)
    return Merge(cores, ub_bytes(tile, batch), tile, batch)

"""The tiling of ascops/formula/merge.h."""

from typing import NamedTuple

from ascops._dtypes import FLOAT32, DType
from ascops._plan import Launch
from ascops._platforms import Platform
from ascops._source import KernelSource
from ascops.tiling import REPEAT, largest_fit, lesser, pitch, split_flat, tile_bytes, totals_bytes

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
    tile = min(tile, pitch(length, FLOAT32))
    # A part's tile may be a few bytes, so one copy fetches several. A stride has 32 bits.
    batch = 1
    if length < (REPEAT if platform.is_host else 1 << 30):
        most = lesser(parts // platform.buffers, platform.tile_elements // tile, _MOST_COPIED_ROWS)
        batch = largest_fit(platform.ub_bytes, lambda n: ub_bytes(tile, n), most)
    return Merge(cores, ub_bytes(tile, batch), tile, batch)


def merging(
    source: KernelSource, entry: str, parts: int, length: int, platform: Platform
) -> Launch:
    """The launch of an entry that calls `Merge<float>` on `parts` parts of `length` floats."""
    cores, ub_bytes, tile, batch = merge(platform, parts, length, [FLOAT32])
    sizes = {"parts": parts, "length": length, "tile": tile, "batch": batch}
    tiling = sizes | {"buffers": platform.buffers}
    return source.launch(entry, (), tiling, cores=cores, ub_bytes=ub_bytes)

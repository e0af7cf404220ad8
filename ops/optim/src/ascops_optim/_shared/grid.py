"""How CAME's passes cut a batch of matrices into blocks and tiles (grid.h)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascops import FLOAT32, DType, KernelSource, Launch, Platform, Shape
from ascops.tiling import REPEAT, ceil_div, cores_for, float_bytes, largest_fit, round_up, step_tile
from ascops_optim._shared.launches import Merge, Sum, pattern_bytes, queue_bytes

_BLOCK = 16  # Elements of the narrowest type in 32 bytes.
_LEAST_BAND = 32  # A band leaves one row of partial sums, so this bounds the workspace.
_LEAST_STRIP = 512
_MOST_STRIP = 8192
_MOST_BAND = 4095  # The rows that one copy can take.
_MOST_PADDED_BAND = 256  # Its columns add up row by row, in one chain of roundings.
_LONGEST_PACKED = 32  # A longer row is worth vector calls of its own.
_PACKED_ROWS = 32  # Sums of packed rows take a call for each column, so a tile needs many rows.
_MOST_PACKED_ROWS = 256  # Sums of their columns take a call for each row of a tile.


class Sizes(NamedTuple):
    """The fields of GridTiling that decide the UB of a pass."""

    band: int
    strip: int
    tile: int
    tile_rows: int
    tile_cols: int
    stack: int = 1
    packed: bool = False

    def sums_bytes(self, platform: Platform) -> int:
        """The UB of `SquareSums`."""
        lengths = (self.band, self.strip, 1)
        outputs = sum(queue_bytes(platform, self.stack * n, FLOAT32) for n in lengths)
        scratch = float_bytes(self.tile_cols, ceil_div(self.tile_cols + self.band, REPEAT), 1)
        patterns = pattern_bytes(self.tile_rows, self.stack * self.strip)
        return outputs + scratch + self.packed * patterns

    def factors_bytes(self) -> int:
        """The UB of `Factors`."""
        factors = float_bytes(self.stack * self.band, self.stack * self.strip, self.tile_cols)
        return factors + self.packed * pattern_bytes(self.tile, self.tile)


UbBytes = Callable[[Sizes], int]


def matrices(shape: Shape) -> tuple[int, int, int]:
    """The number of matrices, and their rows and columns."""
    return math.prod(shape[:-2]), shape[-2], shape[-1]


def _band(rows: int, most: int, wanted: int) -> int:
    """The rows in each of about `wanted` bands, or of a multiple of that if `most` needs more."""
    bands = max(1, min(wanted, rows // _LEAST_BAND))
    return ceil_div(rows, round_up(ceil_div(rows, most), bands))


def _padded(shape: Shape, platform: Platform, cores: int, ub_bytes: UbBytes) -> Sizes:
    """Each row of a tile starts a block of UB."""
    batches, rows, cols = matrices(shape)

    def bounds(limit: int) -> Sizes:
        band = min(limit, rows, _MOST_PADDED_BAND)
        strip, tile = min(limit, round_up(cols, REPEAT)), min(limit, platform.tile_elements)
        return Sizes(band, strip, tile // REPEAT * REPEAT, 1, min(tile, strip))

    # With few rows the columns' values are most of the work, so they must stay in the first cache.
    narrow = min(max(8 * platform.tile_elements, math.isqrt(cols)), _MOST_STRIP)
    widest = narrow if rows < _LEAST_BAND else _MOST_STRIP
    most = bounds(largest_fit(platform.ub_bytes, lambda n: ub_bytes(bounds(n)), widest, REPEAT))
    blocks = ceil_div(cores, batches)  # Of each matrix, to keep the cores busy.
    strips = ceil_div(cols, most.strip)
    band = _band(rows, most.band, blocks // strips)
    strips = max(strips, min(blocks // ceil_div(rows, band), cols // _LEAST_STRIP))
    strip = min(cols, round_up(ceil_div(cols, strips), REPEAT))

    tile_cols = min(strip, most.tile, step_tile(platform))
    pitch = round_up(tile_cols, _BLOCK)
    gap_fits = 4 * (cols - tile_cols) < 1 << 32  # The 910B's copies have 32-bit strides.
    several = gap_fits and tile_cols == strip < step_tile(platform)
    tile_rows = min(band, most.tile // pitch) if several else 1
    return Sizes(band, strip, tile_rows * pitch, tile_rows, tile_cols)


def _packed(shape: Shape, platform: Platform, cores: int, ub_bytes: UbBytes) -> Sizes | None:
    """The rows of a tile lie end to end. None if they are too long or too few, or UB too small."""
    batches, rows, cols = matrices(shape)
    if cols > _LONGEST_PACKED or batches * rows < _PACKED_ROWS:
        return None

    def holding(tile_rows: int) -> Sizes:
        stack = max(1, min(tile_rows // rows, batches // cores))
        band = _band(rows, _MOST_BAND, ceil_div(cores, batches))
        tile_rows = min(tile_rows, stack * band)
        return Sizes(band, cols, tile_rows * cols, tile_rows, tile_rows * cols, stack, packed=True)

    most = min(round_up(2 * platform.tile_elements // cols, _PACKED_ROWS), _MOST_PACKED_ROWS)
    sizes = holding(
        largest_fit(platform.ub_bytes, lambda n: ub_bytes(holding(n)), most, _PACKED_ROWS)
    )
    return sizes if ub_bytes(sizes) <= platform.ub_bytes else None


class Grid:
    """A pass that reads or writes an array of each of `arrays`, all of one non-empty shape."""

    def __init__(
        self, shape: Shape, platform: Platform, arrays: Sequence[DType], other_bytes: UbBytes
    ) -> None:
        def ub_bytes(sizes: Sizes) -> int:
            return queue_bytes(platform, sizes.tile, *arrays) + other_bytes(sizes)

        size = math.prod(shape)
        cores = cores_for(platform, size, size * sum(dtype.itemsize for dtype in arrays))
        given = (shape, platform, cores, ub_bytes)
        sizes = _packed(*given) or _padded(*given)
        self._platform, self._sizes, self._ub_bytes = platform, sizes, ub_bytes(sizes)
        self.batches, self.rows, self.cols = matrices(shape)
        self.bands, self.strips = ceil_div(self.rows, sizes.band), ceil_div(self.cols, sizes.strip)
        self.cores = min(cores, ceil_div(self.batches, sizes.stack) * self.bands * self.strips)

    @property
    def variant(self) -> str:
        if self._sizes.packed:
            return "packed_rows"
        return "whole_matrices" if self.bands == self.strips == 1 else "split_matrices"

    def square_sums(self, rows: str, cols: str, total: str) -> Merge:
        """For a pass that ends in `SquareSums`, and the outputs of these names."""
        return Merge(
            Sum(total, self.batches, self.bands * self.strips),
            Sum(rows, self.batches * self.rows, self.strips),
            Sum(cols, self.batches * self.cols, self.bands),
        )

    def launch(
        self,
        source: KernelSource,
        entry: str,
        types: Sequence[DType],
        offsets: Sequence[int],
        **settings: float | bool,
    ) -> Launch:
        tiling = {
            "batches": self.batches,
            "rows": self.rows,
            "cols": self.cols,
            **dict(zip(("rows_at", "cols_at", "total_at"), offsets, strict=True)),
            **self._sizes._asdict(),
            "buffers": self._platform.buffers,
            "inverse_size": 0.0,
            **dict.fromkeys(("keep_moment", "published", "stream"), False),
            **settings,
        }
        return source.launch(entry, types, tiling, cores=self.cores, ub_bytes=self._ub_bytes)


def zero_sums(shape: Shape, rows: str, cols: str, total: str) -> Merge:
    """What `Grid.square_sums` would give for an empty shape."""
    batches, n, m = matrices(shape)
    return Merge(Sum(total, batches, 0), Sum(rows, batches * n, 0), Sum(cols, batches * m, 0))

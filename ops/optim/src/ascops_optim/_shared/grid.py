"""How CAME's passes cut a batch of matrices into blocks and tiles (grid.h)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascops import KernelSource, Launch, Platform, Shape
from ascops.tiling import ceil_div, cores_for, largest_fit, round_up, step_tile
from ascops_optim._shared.launches import (
    FLOAT32,
    REPEAT,
    DType,
    Merge,
    Sum,
    float_bytes,
    queue_bytes,
)

_BLOCK = 16  # Elements of the narrowest type in 32 bytes.
_LEAST_BAND = 32  # A band leaves one row of partial sums, so this bounds the workspace.
_LEAST_STRIP = 512
_MOST_STRIP = 8192
_MOST_BAND = 4095  # The rows that one copy can take.


class Sizes(NamedTuple):
    """What decides the UB of a pass."""

    band: int
    strip: int
    tile: int
    tile_cols: int

    def sums_bytes(self, platform: Platform) -> int:
        """The UB of `SquareSums`."""
        outputs = sum(queue_bytes(platform, n, FLOAT32) for n in (self.band, self.strip, 1))
        return outputs + float_bytes(self.tile_cols, ceil_div(self.tile_cols + self.band, REPEAT))

    def factors_bytes(self) -> int:
        """The UB of `Factors`."""
        return float_bytes(self.band, self.strip)


def matrices(shape: Shape) -> tuple[int, int, int]:
    """The number of matrices, and their rows and columns."""
    return math.prod(shape[:-2]), shape[-2], shape[-1]


class Grid:
    """A pass that reads or writes an array of each of `arrays`, all of one non-empty shape."""

    def __init__(
        self,
        shape: Shape,
        platform: Platform,
        arrays: Sequence[DType],
        other_bytes: Callable[[Sizes], int],
    ) -> None:
        self._platform = platform
        self.batches, self.rows, self.cols = batches, rows, cols = matrices(shape)

        def ub_bytes(sizes: Sizes) -> int:
            return queue_bytes(platform, sizes.tile, *arrays) + other_bytes(sizes)

        def bounds(limit: int) -> Sizes:
            # Columns add up row by row and then band by band: keep both chains short.
            band = min(limit, rows, max(256, math.isqrt(rows)), _MOST_BAND)
            strip, tile = min(limit, round_up(cols, REPEAT)), min(limit, platform.tile_elements)
            return Sizes(band, strip, tile // REPEAT * REPEAT, min(tile, strip))

        most = bounds(
            largest_fit(platform.ub_bytes, lambda n: ub_bytes(bounds(n)), _MOST_STRIP, REPEAT)
        )
        size = batches * rows * cols
        cores = cores_for(platform, size, size * sum(dtype.itemsize for dtype in arrays))
        blocks = ceil_div(cores, batches)  # Of each matrix, to keep the cores busy.
        strips = ceil_div(cols, most.strip)
        bands = max(1, min(blocks // strips, rows // _LEAST_BAND))
        bands = round_up(ceil_div(rows, most.band), bands)
        strips = max(strips, min(blocks // bands, cols // _LEAST_STRIP))
        band = ceil_div(rows, bands)
        strip = min(cols, round_up(ceil_div(cols, strips), REPEAT))

        tile_cols = strip if 2 * strip <= most.tile else min(strip, most.tile, step_tile(platform))
        pitch = round_up(tile_cols, _BLOCK)
        gap_fits = 4 * (cols - tile_cols) < 1 << 32  # The 910B's copies have 32-bit strides.
        self._tile_rows = min(band, most.tile // pitch) if gap_fits and tile_cols == strip else 1
        self._sizes = Sizes(band, strip, self._tile_rows * pitch, tile_cols)
        self._ub_bytes = ub_bytes(self._sizes)
        self.bands, self.strips = ceil_div(rows, band), ceil_div(cols, strip)
        self.cores = min(cores, batches * self.bands * self.strips)

    @property
    def variant(self) -> str:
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
            "tile_rows": self._tile_rows,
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

"""How CAME's passes cut a batch of matrices into blocks and tiles (grid.h)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascops import FLOAT32, DType, KernelSource, Plan, Platform, Shape, TensorDesc
from ascops.drivers import merging
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    greater,
    largest_fit,
    lesser,
    round_up,
    step_tile,
)

_SOURCE = KernelSource(__file__)
_BLOCK = 16  # Elements of the narrowest type in 32 bytes.
_WAYS = 4  # As kWays.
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

    def sums_bytes(self) -> int:
        """The UB of `SquareSums`."""
        sums = float_bytes(self.stack * self.band, self.stack * self.strip, self.stack)
        lanes = greater(self.tile_cols, _WAYS * REPEAT)
        scratch = float_bytes(lanes, ceil_div(self.tile_cols + self.band, REPEAT))
        patterns = 2 * float_bytes(self.tile_rows, self.stack * self.strip)
        return sums + scratch + self.packed * patterns

    def factors_bytes(self) -> int:
        """The UB of `Factors`."""
        rows = round_up(self.stack * self.band, REPEAT)
        patterns = 2 * float_bytes(self.tile, self.tile, rows * (self.stack > 1))
        return float_bytes(self.stack, 3 * rows, self.stack * self.strip) + self.packed * patterns


UbBytes = Callable[[Sizes], int]


def matrices(shape: Shape) -> tuple[int, int, int]:
    """The number of matrices, and their rows and columns."""
    return math.prod(shape[:-2]), shape[-2], shape[-1]


def _band(rows: int, most: int, wanted: int) -> int:
    """The rows in each of about `wanted` bands, or of a multiple of that if `most` needs more."""
    bands = greater(1, lesser(wanted, rows // _LEAST_BAND))
    return ceil_div(rows, round_up(ceil_div(rows, most), bands))


def _padded(shape: Shape, platform: Platform, cores: int, ub_bytes: UbBytes) -> Sizes:
    """Each row of a tile starts a block of UB."""
    batches, rows, cols = matrices(shape)

    def bounds(limit: int) -> Sizes:
        band = lesser(limit, rows, _MOST_PADDED_BAND)
        strip, tile = lesser(limit, round_up(cols, REPEAT)), min(limit, platform.tile_elements)
        return Sizes(band, strip, tile // REPEAT * REPEAT, 1, lesser(tile, strip))

    limit = largest_fit(platform.ub_bytes, lambda n: ub_bytes(bounds(n)), _MOST_STRIP, REPEAT)
    most = bounds(limit)
    blocks = ceil_div(cores, batches)  # Of each matrix, to keep the cores busy.
    strips = ceil_div(cols, most.strip)
    band = _band(rows, most.band, blocks // strips)
    strips = greater(strips, lesser(blocks // ceil_div(rows, band), cols // _LEAST_STRIP))
    strip = lesser(cols, round_up(ceil_div(cols, strips), REPEAT))

    tile_cols = lesser(strip, most.tile, step_tile(platform))
    pitch = round_up(tile_cols, _BLOCK)
    gap_fits = 4 * (cols - tile_cols) < 1 << 32  # The 910B's copies have 32-bit strides.
    several = gap_fits and tile_cols == strip < step_tile(platform)
    tile_rows = lesser(band, most.tile // pitch) if several else 1
    return Sizes(band, strip, tile_rows * pitch, tile_rows, tile_cols)


def _packed(shape: Shape, platform: Platform, cores: int, ub_bytes: UbBytes) -> Sizes | None:
    """The rows of a tile lie end to end. None if they are too long or too few, or UB too small."""
    batches, rows, cols = matrices(shape)
    if cols > _LONGEST_PACKED or batches * rows < _PACKED_ROWS:
        return None

    def holding(tile_rows: int) -> Sizes:
        stack = greater(1, lesser(tile_rows // rows, batches // cores))
        band = _band(rows, _MOST_BAND, ceil_div(cores, batches))
        tile_rows = lesser(tile_rows, stack * band)
        return Sizes(band, cols, tile_rows * cols, tile_rows, tile_rows * cols, stack, packed=True)

    most = lesser(round_up(2 * platform.tile_elements // cols, _PACKED_ROWS), _MOST_PACKED_ROWS)
    sizes = holding(
        largest_fit(platform.ub_bytes, lambda n: ub_bytes(holding(n)), most, _PACKED_ROWS)
    )
    return sizes if ub_bytes(sizes) <= platform.ub_bytes else None


class Grid:
    """A pass that reads or writes an array of each of `arrays`, all of one shape."""

    def __init__(
        self, shape: Shape, platform: Platform, arrays: Sequence[DType], other_bytes: UbBytes
    ) -> None:
        moved = sum(dtype.itemsize for dtype in arrays)
        held = platform.buffers * moved + 8 + 4 * sum(dtype != FLOAT32 for dtype in arrays)

        def ub_bytes(sizes: Sizes) -> int:
            return held * round_up(sizes.tile, REPEAT) + other_bytes(sizes)

        self._platform, self._shape = platform, matrices(shape)
        self.variant, self.cores, self.bands, self.strips = "empty", 0, 0, 0
        if size := math.prod(shape):
            batches, rows, cols = self._shape
            cores = cores_for(platform, size, size * moved)
            given = (shape, platform, cores, ub_bytes)
            self._sizes = sizes = _packed(*given) or _padded(*given)
            self._ub_bytes = ub_bytes(sizes)
            self.bands, self.strips = ceil_div(rows, sizes.band), ceil_div(cols, sizes.strip)
            blocks = self.bands * self.strips
            self.cores = min(cores, ceil_div(batches, sizes.stack) * blocks)
            padded = "whole_matrices" if blocks == 1 else "split_matrices"
            self.variant = "packed_rows" if sizes.packed else padded

    def plan(
        self, source: KernelSource, entry: str, types: Sequence[DType], **settings: float
    ) -> Plan:
        if not self.cores:
            return Plan(self.variant)
        tiling = {
            **dict(zip(("batches", "rows", "cols"), self._shape, strict=True)),
            **self._sizes._asdict(),
            "buffers": self._platform.buffers,
            "stream": False,
            **settings,
        }
        launch = source.launch(entry, types, tiling, cores=self.cores, ub_bytes=self._ub_bytes)
        return Plan(self.variant, (launch,))

    def merged(self, plan: Plan, argument: str, output: str, parts: int, length: int) -> Plan:
        """`plan`, whose kernel leaves partial sums of `output` at an argument, and their merge."""
        if parts == 1 or length == 0:
            return plan.bind(**{argument: output})
        merge = merging(_SOURCE, "merge_sums", parts, length, self._platform)
        name = f"{argument}_parts"
        return Plan.chain(
            plan.variant,
            plan.bind(**{argument: name}),
            merge.bind(parts=name, total=output),
            scratch={name: TensorDesc((parts, length), FLOAT32)},
        )

    def square_sums(self, plan: Plan, stem: str) -> Plan:
        """The same for `SquareSums`, whose outputs' names end in _r, _c and _rc."""
        batches, rows, cols = self._shape
        plan = self.merged(plan, "row_sums", f"{stem}_r", self.strips, batches * rows)
        plan = self.merged(plan, "col_sums", f"{stem}_c", self.bands, batches * cols)
        return self.merged(plan, "total", f"{stem}_rc", self.bands * self.strips, batches)

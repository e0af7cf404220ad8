"""Launches of kernels that serve several operators, and the UB of the helpers that they share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    split_flat,
    tile_bytes,
    totals_bytes,
)

SCALAR_BYTES = 64
"""The UB of each scalar of `ReadScalars`."""

_SOURCE = KernelSource(__file__)


def total_bytes(tile: int) -> int:
    """The UB of a `Total`."""
    return float_bytes(tile, ceil_div(tile, REPEAT), 1) + totals_bytes(1)


def mean_square_bytes(tile: int) -> int:
    """The UB of a `MeanSquare`, beside its reader and writer."""
    return float_bytes(tile, tile, 1)


def pattern_bytes(*places: int) -> int:
    """The UB of a `Pattern` of each size."""
    return 2 * float_bytes(*places)


def queue_bytes(platform: Platform, tile: int, *dtypes: DType) -> int:
    """The UB of a `TileReader` or `TileWriter` of each dtype. A `State` is one of each."""
    return sum(tile_bytes(dtype, tile, platform.buffers) for dtype in dtypes)


def flat_launch(
    source: KernelSource,
    entry: str,
    x: TensorDesc,
    platform: Platform,
    *,
    arrays: Sequence[DType],
    other_bytes: Callable[[int], int],
    narrow: int = 0,
    **flags: bool,
) -> Launch:
    """An element-wise kernel over `x`, which reads or writes an array of each of `arrays`."""

    def ub_bytes(tile: int) -> int:
        return queue_bytes(platform, tile, *arrays) + other_bytes(tile)

    traffic = x.size * sum(dtype.itemsize for dtype in arrays)
    cores, tile = split_flat(platform, x.size, traffic, ub_bytes, steps=True)
    tiling = {
        "elements": x.size,
        "tile": tile,
        "buffers": platform.buffers,
        "narrow": narrow,
        **dict.fromkeys(("nesterov", "has_momentum", "centered"), False),
        **flags,
    }
    return source.launch(entry, (x.dtype,), tiling, cores=cores, ub_bytes=ub_bytes(tile))


class Sum(NamedTuple):
    """An output of `length` floats, each the sum of `parts` partial sums."""

    output: str
    length: int
    parts: int


class Merge:
    """Where a kernel writes its sums, and the launch that adds up those that come in parts."""

    def __init__(
        self, total: Sum, rows: Sum | None = None, cols: Sum | None = None, *, start: int = 0
    ) -> None:
        """The first `start` floats of the workspace are in use already."""
        self._merged: dict[str, Sum] = {}
        self._end = start
        self.targets: dict[str, str] = {}
        """The buffer behind each of the kernel's arguments for sums."""
        self.offsets: list[int] = []
        """Where in those buffers the sums of the rows, of the columns and of the whole start."""
        for argument, each in (("row_sums", rows), ("col_sums", cols), ("total", total)):
            if each is None or each.parts == 1:
                self._merged[argument] = Sum("workspace", 0, 0)
                self.targets[argument] = each.output if each else "workspace"
                self.offsets.append(0)
            else:
                self._merged[argument] = each
                self.targets[argument] = "workspace"
                self.offsets.append(self._end)
                self._end += each.length * each.parts

    def plan(self, variant: str, platform: Platform, *launches: Launch) -> Plan:
        """`launches`, then the merge if there is one. A sum of no parts comes out as zero."""
        sums = self._merged.values()
        if longest := max(each.length for each in sums):

            def ub_bytes(tile: int) -> int:
                return 4 * queue_bytes(platform, tile, FLOAT32) + totals_bytes(tile)

            tile = largest_fit(platform.ub_bytes, ub_bytes, platform.tile_elements, REPEAT)
            traffic = sum(4 * each.length * (each.parts + 1) for each in sums)
            tiling = {
                "at": tuple(self.offsets),
                "parts": tuple(each.parts for each in sums),
                "length": tuple(each.length for each in sums),
                "tile": tile,
                "buffers": platform.buffers,
            }
            cores = cores_for(platform, ceil_div(longest, REPEAT), traffic)
            merge = _SOURCE.launch("merge_sums", (), tiling, cores=cores, ub_bytes=ub_bytes(tile))
            launches += (merge.bind(**{name: s.output for name, s in self._merged.items()}),)
        return Plan(variant, launches, workspace_bytes=4 * self._end)

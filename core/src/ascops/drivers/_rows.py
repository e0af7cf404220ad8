"""The tiling of ascops/rows.h."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ascops._dtypes import FLOAT32
from ascops._plan import Launch, Plan
from ascops._platforms import Platform
from ascops._source import KernelSource, driver_constant
from ascops._tensors import TensorDesc
from ascops.drivers._arrays import Arrays, Types, arrays_of, room_bytes
from ascops.drivers._merge import merge
from ascops.tiling import (
    MOST_REPEATS,
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    greater,
    largest_fit,
    lesser,
    pitch,
    round_up,
    step_tile,
    totals_bytes,
)

_ROW_VALUES, _PASS_VALUES = driver_constant("kRowValues"), driver_constant("kPassValues")
_SHORT, _GAP = driver_constant("kShortRow"), driver_constant("kKeptGap")
_STEP, _TURNED_VALUES = driver_constant("kTurnedStep"), driver_constant("kTurnedValues")
_IN = ("In", "StridedIn")
_LEAST_GROUP = 4  # Rows, so that a group's column sums are small beside its part of the arrays.
_MOST_SEGMENT_TILES = 256  # A segment then stays in a CPU's second cache.


class RowStrides(NamedTuple):
    """Row r starts at element r // inner_rows * outer_stride + r % inner_rows * inner_stride."""

    inner_rows: int
    inner_stride: int
    outer_stride: int


def row_strides(x: TensorDesc, axes: int) -> RowStrides | None:
    """Where the rows of the last axes lie, if each is contiguous and two strides reach them all."""
    row = TensorDesc(x.shape[-axes:], x.dtype, x.strides and x.strides[-axes:])
    if x.strides is None:
        return RowStrides(x.size // row.size, row.size, 0)
    runs: list[tuple[int, int]] = []  # The size and stride of merged axes, innermost first.
    for size, stride in zip(x.shape[-axes - 1 :: -1], x.strides[-axes - 1 :: -1], strict=True):
        if runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1] = (runs[-1][0] * size, runs[-1][1])
        elif size > 1:
            runs.append((size, stride))
    if row.strides or len(runs) > 2:
        return None
    return RowStrides(*runs[0], runs[1][1] if len(runs) == 2 else 0)


def rows(
    source: KernelSource,
    entry: str,
    types: Types,
    shape: tuple[int, int],
    platform: Platform,
    *,
    reductions: int,
    strides: RowStrides | None = None,
    labelled: bool = False,
    **own: Any,
) -> Plan:
    """The plan for an entry that calls `ForEachRow` on rows and columns of that shape.

    It is "empty", "short_rows", "whole_rows" or "split_rows". The last three depend on the rows'
    length alone, so a row's results do not change with the batch. `reductions` is the most that the
    formula makes of a row, `strides` are those of its StridedIn, `labelled` says that it is
    Labelled, and `own` are the fields that its tiling struct has beside the driver's.
    """
    count, cols = shape
    tiling = {
        "rows": count,
        "cols": cols,
        **(strides or RowStrides(count, cols, 0))._asdict(),
        "buffers": platform.buffers,
        "reductions": reductions,
        "turned": platform.is_host,
        "inverse_count": 1 / cols,
        **own,
    }
    tiler = _Tiler(
        source, entry, types, tiling, arrays_of(source, entry, types), platform, labelled
    )
    if not count:
        return tiler.plan("empty", 0, 0, 0)
    return (tiler.turned() if platform.is_host else tiler.padded()) or tiler.kept()


@dataclass
class _Tiler:
    source: KernelSource
    entry: str
    types: Types
    tiling: dict[str, Any]
    arrays: Arrays
    platform: Platform
    labelled: bool

    def __post_init__(self) -> None:
        self.rows: int = self.tiling["rows"]
        self.cols: int = self.tiling["cols"]
        self.sums = self.arrays.of("ColumnSum")
        self.traffic = self.rows * self.cols * self.arrays.bytes_of(*_IN, "Added", "Out")
        self.most_groups = greater(1, self.rows // _LEAST_GROUP) if self.sums else self.rows

    def turned(self) -> Plan | None:
        """A CPU's short rows, each of which takes a lane."""
        arrays, platform, cols = self.arrays, self.platform, self.cols
        tiles, columns = len(arrays.of(*_IN, "Added", "Out")), len(arrays.of("ColumnIn"))

        def ub_bytes(rows: int) -> int:
            turning = 2 * rows * (cols + float_bytes(cols)) + float_bytes(greater(rows, cols))
            floats = 4 * tiles * (rows * cols + REPEAT - _STEP) + columns * float_bytes(cols)
            room = room_bytes(4 * _TURNED_VALUES, rows)
            return turning + floats + room + self._row_bytes(rows) + self._sums_bytes(rows * cols)

        # A kept row needs no turning, but pays alone for its values and its last, short step.
        light = not self.labelled and self.tiling["reductions"] < 3 and arrays.of("Out")
        if cols >= (96 if light and cols % 32 == 0 else 256) or ub_bytes(_STEP) > platform.ub_bytes:
            return None
        steps = ceil_div(self.rows, _STEP)
        cores = cores_for(platform, steps, self.traffic)
        most = lesser(8 * platform.tile_elements // cols, _STEP * ceil_div(steps, cores))
        rows = largest_fit(platform.ub_bytes, ub_bytes, most, _STEP)
        self.tiling |= {"tile": rows * cols, "tile_rows": rows, "segment": cols}
        return self.plan("short_rows", cores, cores, ub_bytes(rows))

    def padded(self) -> Plan | None:
        """A chip's rows that lie whole in a tile."""
        arrays, platform = self.arrays, self.platform
        width = max(pitch(self.cols, each) for each in arrays.of(*_IN, "Out", "ColumnIn"))
        queues = platform.buffers * arrays.bytes_of(*_IN, "Added", "Out")
        slots = _PASS_VALUES + arrays.narrow(*_IN, "Out") + len(arrays.of("ColumnIn"))

        def ub_bytes(rows: int) -> int:
            tiles = room_bytes(queues + 4 * slots, rows * width)
            blocks = float_bytes(8 * pitch(rows, FLOAT32))
            return tiles + blocks + self._row_bytes(rows) + self._sums_bytes(rows * width)

        if self.cols > platform.tile_elements or ub_bytes(1) > platform.ub_bytes:
            return None
        cores = cores_for(platform, self.most_groups, self.traffic)
        most = lesser(max(platform.tile_elements, 1024) // width, ceil_div(self.rows, cores))
        gap = self.tiling["inner_stride"] - self.cols
        if not 0 <= 4 * gap < 1 << 32:  # A copy's stride cannot express it.
            most = 1
        rows = largest_fit(platform.ub_bytes, ub_bytes, lesser(most, MOST_REPEATS))
        self.tiling |= {"tile": rows * width, "tile_rows": rows, "segment": self.cols}
        variant = "short_rows" if self.cols <= _SHORT else "whole_rows"
        return self.plan(variant, cores, cores, ub_bytes(rows))

    def kept(self) -> Plan:
        """Rows, or segments of them, that are kept in UB one at a time."""
        arrays, platform = self.arrays, self.platform
        queues = platform.buffers * arrays.bytes_of(*_IN, "Added", "ColumnIn", "Out")
        kept = len(arrays.of(*_IN, "ColumnIn"))
        # The formula runs for this row and the next.
        slots = 2 * (_ROW_VALUES + len(arrays.of("RowIn", "RowOut")))
        numbers = room_bytes(platform.buffers * arrays.bytes_of("RowOut") + 4 * slots, 1)

        def ub_bytes(tile: int, segment: int) -> int:
            tiles = room_bytes(queues + 4 * (2 + _PASS_VALUES + kept), tile) + float_bytes(tile, 1)
            return (
                tiles + room_bytes(4 * kept, segment + _GAP) + numbers + self._sums_bytes(segment)
            )

        most = min(step_tile(platform), round_up(self.cols, REPEAT))
        tile = largest_fit(platform.ub_bytes, lambda n: ub_bytes(n, self.cols), most, REPEAT)
        if ub_bytes(tile, self.cols) <= platform.ub_bytes and 16 * tile >= most:
            segment = self.cols
        else:
            tile = largest_fit(platform.ub_bytes, lambda n: ub_bytes(n, 4 * n), most, REPEAT)
            # As for floats in and out, whatever the arrays: a fused operator then cuts its sums
            # where the plain one does.
            pieces = cores_for(platform, self.cols, 8 * self.cols)
            most = min(ceil_div(self.cols, tile * max(pieces, 2)), _MOST_SEGMENT_TILES) * tile
            segment = largest_fit(platform.ub_bytes, lambda n: ub_bytes(tile, n), most, tile)
        segments = ceil_div(self.cols, segment)
        # A CPU's cores are only logical, and each has a first and a last row that overlap nothing.
        traffic = (
            self.traffic // 2 if platform.is_host and self.traffic >= 1 << 21 else self.traffic
        )
        most = self.most_groups
        if platform.is_host and self.sums:
            # A group's sums cost as much as a few rows, so it has as many rows as there are groups.
            most = lesser(most, 1 << (self.rows.bit_length() - 1) // 2)
        cores = cores_for(platform, most * segments, traffic)
        groups = lesser(most, ceil_div(cores, segments))
        self.tiling |= {"tile": tile, "tile_rows": 0, "segment": segment}
        variant = "whole_rows" if segments == 1 else "split_rows"
        return self.plan(variant, cores, groups, ub_bytes(tile, segment), segments)

    def plan(self, variant: str, cores: int, groups: int, ub_bytes: int, segments: int = 1) -> Plan:
        weight = self.rows * self.cols * self.arrays.bytes_of("Out")
        if segments > 1:  # Its inputs are read again, so no output should push them from the cache.
            columns = self.cols * self.arrays.bytes_of("ColumnIn", "ColumnSum")
            weight = (self.traffic + columns) * 2 // 3
        self.tiling["stream"] = weight >= self.platform.stream_bytes
        last = 2 * self.tiling["reductions"]
        stages = range(last if segments == 1 else 0, last + 1) if cores else ()
        launches = [
            self._launch(
                lesser(cores, groups) if stage % 2 else cores, ub_bytes, groups=groups, stage=stage
            )
            for stage in stages
        ]
        floats = last * self.rows * segments if segments > 1 else 0
        if self.sums and groups != 1:
            total = merge(self.platform, groups, self.cols, self.sums)
            sizes = {"segment": self.cols, "tile": total.tile, "tile_rows": total.batch}
            launches.append(
                self._launch(total.cores, total.ub_bytes, groups=groups, stage=last + 1, **sizes)
            )
            floats += len(self.sums) * groups * self.cols
        return Plan(variant, tuple(launches), workspace_bytes=4 * floats)

    def _launch(self, cores: int, ub_bytes: int, **sizes: int) -> Launch:
        tiling = self.tiling | sizes
        return self.source.launch(self.entry, self.types, tiling, cores=cores, ub_bytes=ub_bytes)

    def _row_bytes(self, rows: int) -> int:
        """Of the numbers that the formula has for each row."""
        queues = self.platform.buffers * self.arrays.bytes_of("RowIn", "RowOut")
        values = 4 * (_ROW_VALUES + self.arrays.narrow("RowIn", "RowOut"))
        labels = float_bytes(rows, *[2 * rows] * min(self.platform.buffers, 2)) * self.labelled
        return room_bytes(queues + values, rows) + labels

    def _sums_bytes(self, count: int) -> int:
        return len(self.sums) * totals_bytes(count)

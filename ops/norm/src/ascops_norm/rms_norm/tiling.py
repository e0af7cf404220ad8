from typing import Any, NamedTuple

from ascops import FLOAT32, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    pitch,
    row_sum_bytes,
    step_tile,
    tile_bytes,
)
from ascops_norm._rows import (
    runs_ahead,
    short_rows_per_tile,
    short_tile_bytes,
    whole_row_tile,
)

_MOST_SEGMENTS = 4096
_SEGMENT_TILES = 256
_GAINS = 3  # The sums that segments.h keeps for each segment.


class Rows(NamedTuple):
    """Row r starts at element r // inner_rows * outer_stride + r % inner_rows * inner_stride."""

    inner_rows: int
    inner_stride: int
    outer_stride: int


def rows_of(x: TensorDesc, axes: int) -> Rows | None:
    """Where the rows lie, if each is contiguous and two strides reach them all."""
    row = TensorDesc(x.shape[-axes:], x.dtype, x.strides and x.strides[-axes:])
    if x.strides is None:
        return Rows(x.size // row.size, row.size, 0)
    runs: list[tuple[int, int]] = []  # The size and stride of merged axes, innermost first.
    for size, stride in zip(x.shape[-axes - 1 :: -1], x.strides[-axes - 1 :: -1], strict=True):
        if runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1] = (runs[-1][0] * size, runs[-1][1])
        elif size > 1:
            runs.append((size, stride))
    if row.strides or len(runs) > 2:
        return None
    return Rows(*runs[0], runs[1][1] if len(runs) == 2 else 0)


class Tiler:
    """Plans RmsNorm's kernels. A subclass names another operator's entries and queues."""

    source = KernelSource(__file__)
    prefix = "rms_norm"
    reads = 1
    """The tensors like x that are read."""
    writes = 1

    def __init__(
        self, x: TensorDesc, gamma: TensorDesc, platform: Platform, epsilon: float
    ) -> None:
        self.x, self.gamma, self.platform, self.epsilon = x, gamma, platform, epsilon
        layout = rows_of(x, gamma.ndim)
        assert layout, "reads_strided admits no other strides"
        self.layout = layout
        self.rows, self.cols = x.size // gamma.size, gamma.size
        self.traffic = (self.reads + self.writes) * x.nbytes

    def plan(self) -> Plan:
        """The variant depends on the row's length alone, so results ignore batch and strides."""
        if self.rows == 0:
            return Plan("empty")
        return self.short_rows() or self.whole_rows() or self.split_rows()

    def short_rows(self) -> Plan | None:
        if self.platform.is_host and self.cols >= 2 * REPEAT:
            return None  # A row at a time, in joined steps, is then faster.
        width = pitch(self.cols, self.x.dtype)

        def ub_bytes(rows: int) -> int:
            gains = float_bytes(rows, 8)
            return self._queues(rows * width, width, rows) + short_tile_bytes(rows) + gains

        cores = cores_for(self.platform, self.rows, self.traffic)
        most = ceil_div(self.rows, cores)
        if not 0 <= (self.layout.inner_stride - self.cols) * self.x.dtype.itemsize < 1 << 32:
            most = 1  # A copy's stride cannot express that gap.
        if not (rows := short_rows_per_tile(self.platform, width, ub_bytes, most)):
            return None
        launch = self._launch(
            "short_rows", cores, ub_bytes(rows), tile=rows * width, tile_rows=rows
        )
        return Plan("short_rows", (launch,))

    def whole_rows(self) -> Plan | None:
        def ub_bytes(tile: int) -> int:
            kept = 2 * 4 * pitch(self.cols, FLOAT32)
            return self._queues(tile, tile, 1) + row_sum_bytes(tile) + kept

        if not (tile := whole_row_tile(self.platform, self.cols, ub_bytes)):
            return None
        cores = cores_for(self.platform, self.rows, self.traffic)
        return Plan("whole_rows", (self._launch("whole_rows", cores, ub_bytes(tile), tile=tile),))

    def split_rows(self) -> Plan:
        """One launch sums the squares of each segment of each row, and a second scales it."""

        def sum_bytes(tile: int) -> int:
            like_x = self.reads + 2 * (self.writes - 1)  # A written sum may be read back.
            queues = like_x * self._queue(self.x.dtype, tile) + self._queue(FLOAT32, 1)
            return queues + row_sum_bytes(tile)

        def scale_bytes(tile: int) -> int:
            return self._queues(tile, tile, 1) + self._queue(FLOAT32, tile) + row_sum_bytes(tile)

        tile = largest_fit(self.platform.ub_bytes, scale_bytes, step_tile(self.platform), REPEAT)
        tiles = ceil_div(self.cols, tile)
        segment_tiles = min(_SEGMENT_TILES, ceil_div(tiles, self.platform.cores))
        worthwhile = self.platform.core_bytes // (16 * tile)  # Each segment works out its rstd.
        segment = tile * max(segment_tiles, worthwhile, ceil_div(tiles, _MOST_SEGMENTS))
        items = self.rows * ceil_div(self.cols, segment)
        cores = cores_for(self.platform, items, self.traffic)
        launches = (
            self._launch("sum_segments", cores, sum_bytes(tile), tile=tile, segment=segment),
            self._launch("scale_segments", cores, scale_bytes(tile), tile=tile, segment=segment),
        )
        return Plan("split_rows", launches, workspace_bytes=4 * _GAINS * items)

    def _queue(self, dtype: Any, tile: int) -> int:
        return tile_bytes(dtype, tile, self.platform.buffers)

    def _queues(self, tile: int, gamma: int, rstd: int) -> int:
        like_x = (self.reads + self.writes) * self._queue(self.x.dtype, tile)
        return like_x + self._queue(self.gamma.dtype, gamma) + self._queue(FLOAT32, rstd)

    def _launch(self, name: str, cores: int, ub_bytes: int, **sizes: int) -> Launch:
        tiling = {
            "rows": self.rows,
            "cols": self.cols,
            **self.layout._asdict(),
            "segment": 0,
            "tile_rows": 1,
            **sizes,
            "buffers": self.platform.buffers,
            "epsilon": self.epsilon,
            "inverse_cols": 1 / self.cols,
            "stream": self.traffic >= 2 * self.platform.stream_bytes,
        }
        types = (self.x.dtype,) if name == "sum_segments" else (self.x.dtype, self.gamma.dtype)
        ahead = runs_ahead(self.platform) if name == "whole_rows" else ()
        return self.source.launch(
            f"{self.prefix}_{name}", (*types, *ahead), tiling, cores=cores, ub_bytes=ub_bytes
        )

from typing import Any, NamedTuple

from ascops import FLOATS, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import ceil_div, cores_for, largest_fit, pitch, round_up, tile_bytes

_SOURCE = KernelSource(__file__)
_FLOAT32 = FLOATS[0]
_REPEAT = 64  # Floats in one repeat of a vector call.
_MOST_REPEATS = 248  # A repeat count has 8 bits, and Brcb takes rows in eights.
_MOST_SEGMENTS = 4096
_SEGMENT_TILES = 64  # Each lane adds a segment's squares one by one, so segments are short.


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


def plan(x: TensorDesc, gamma: TensorDesc, platform: Platform, epsilon: float) -> Plan:
    """The variant depends on the row's length alone, so results ignore batch and strides."""
    if x.size == 0:
        return Plan("empty")
    tiler = _Tiler(x, gamma, platform, epsilon)
    return tiler.short_rows() or tiler.whole_rows() or tiler.split_rows()


class _Tiler:
    def __init__(
        self, x: TensorDesc, gamma: TensorDesc, platform: Platform, epsilon: float
    ) -> None:
        layout = rows_of(x, gamma.ndim)
        assert layout, "reads_strided admits no other strides"
        self.x, self.gamma, self.platform, self.epsilon, self.layout = (
            x,
            gamma,
            platform,
            epsilon,
            layout,
        )
        self.rows, self.cols = x.size // gamma.size, gamma.size

    def short_rows(self) -> Plan | None:
        """Many rows in a tile, one repeat for each."""
        width = pitch(self.cols, self.x.dtype)

        def ub_bytes(rows: int) -> int:
            eights = round_up(rows, 8)
            scratch = 4 * (rows * _REPEAT + eights + 8 * eights)
            return self._queues(rows * width, width, eights) + scratch

        if width > min(self.platform.tile_elements, 512) or ub_bytes(1) > self.platform.ub_bytes:
            return None
        cores = cores_for(self.platform, self.rows, 2 * self.x.nbytes)
        # The steps between two rows are too many for a tiny tile to pay.
        most = max(self.platform.tile_elements, 1024) // width
        most = min(max(most, 8), _MOST_REPEATS, ceil_div(self.rows, cores))
        if not 0 <= (self.layout.inner_stride - self.cols) * self.x.dtype.itemsize < 1 << 32:
            most = 1  # A copy's stride cannot express that gap.
        rows = largest_fit(self.platform.ub_bytes, ub_bytes, most)
        launch = self._launch(
            "short_rows", cores, ub_bytes(rows), tile=rows * width, tile_rows=rows
        )
        return Plan("short_rows", (launch,))

    def whole_rows(self) -> Plan | None:
        """A row and gamma stay in UB while tiles pass."""

        def ub_bytes(tile: int) -> int:
            kept = 2 * 4 * pitch(self.cols, _FLOAT32)
            return self._queues(tile, tile, 8) + self._squares(tile) + kept

        most = min(self.platform.tile_elements, round_up(self.cols, _REPEAT))
        tile = largest_fit(self.platform.ub_bytes, ub_bytes, most, _REPEAT)
        if ub_bytes(tile) > self.platform.ub_bytes or 8 * tile < most:
            return None
        cores = cores_for(self.platform, self.rows, 2 * self.x.nbytes)
        return Plan("whole_rows", (self._launch("whole_rows", cores, ub_bytes(tile), tile=tile),))

    def split_rows(self) -> Plan:
        """One launch sums the squares of each segment of each row, and a second scales it."""

        def sum_bytes(tile: int) -> int:
            queues = self._queue(self.x.dtype, tile) + self._queue(_FLOAT32, 8)
            return queues + self._squares(tile)

        def scale_bytes(tile: int) -> int:
            return self._queues(tile, tile, 8) + self._queue(_FLOAT32, tile) + self._squares(tile)

        tile = largest_fit(
            self.platform.ub_bytes, scale_bytes, self.platform.tile_elements, _REPEAT
        )
        tiles = ceil_div(self.cols, tile)
        segment_tiles = min(_SEGMENT_TILES, ceil_div(tiles, self.platform.cores))
        segment = tile * max(segment_tiles, ceil_div(tiles, _MOST_SEGMENTS))
        items = self.rows * ceil_div(self.cols, segment)
        cores = cores_for(self.platform, items, 2 * self.x.nbytes)
        launches = (
            self._launch("sum_segments", cores, sum_bytes(tile), tile=tile, segment=segment),
            self._launch("scale_segments", cores, scale_bytes(tile), tile=tile, segment=segment),
        )
        return Plan("split_rows", launches, workspace_bytes=4 * items)

    def _queue(self, dtype: Any, tile: int) -> int:
        return tile_bytes(dtype, tile, self.platform.buffers)

    def _queues(self, tile: int, gamma: int, rstd: int) -> int:
        x_and_y = 2 * self._queue(self.x.dtype, tile)
        return x_and_y + self._queue(self.gamma.dtype, gamma) + self._queue(_FLOAT32, rstd)

    def _squares(self, tile: int) -> int:
        return 4 * (tile + pitch(tile // _REPEAT, _FLOAT32) + 8)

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
            "stream": self.x.nbytes >= self.platform.stream_bytes,
        }
        types = (self.x.dtype,) if name == "sum_segments" else (self.x.dtype, self.gamma.dtype)
        return _SOURCE.launch(f"rms_norm_{name}", types, tiling, cores=cores, ub_bytes=ub_bytes)

import dataclasses
import math
from collections.abc import Callable

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import (
    MOST_REPEATS,
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    pitch,
    require_simt,
    round_up,
    tile_bytes,
)
from ascops_loss._shared.threads import WARP, threads_for

_SOURCE = KernelSource(__file__)
_NARROW_ROW = 64
_SHORT_ROW = 512
# Every tile ends in two reductions, whose latency a smaller one cannot hide. With a larger one, a
# CPU waits for memory instead of computing meanwhile.
_LEAST_TILE = 384
_SEGMENT_TILES = 64


@dataclasses.dataclass(frozen=True)
class Tiler:
    features: TensorDesc
    labels: TensorDesc
    platform: Platform
    scaled: bool = False
    likelihoods: bool = False
    gradient: bool = True
    ignore_index: int = -1

    def plan(self) -> Plan:
        """The variant depends on the row's length alone, so a row's results ignore the batch."""
        require_simt(self.platform)
        if self.labels.size == 0:
            return Plan("empty")
        return self._narrow_rows() or self._short_rows() or self._long_rows() or self._split_rows()

    @property
    def _cols(self) -> int:
        return self.features.shape[-1]

    @property
    def _most_tile(self) -> int:
        return max(self.platform.tile_elements, _LEAST_TILE)

    def _narrow_rows(self) -> Plan | None:
        def ub_bytes(rows: int) -> int:
            tile = rows * self._cols
            return 2 * self._queue(tile) + 5 * float_bytes(rows) + float_bytes(tile)

        if self._cols > _NARROW_ROW or ub_bytes(WARP) > self.platform.simt_ub_bytes:
            return None
        share = ceil_div(self.labels.size, self._cores(self.labels.size))
        most = min(max(self.platform.tile_elements // self._cols, 2 * WARP), round_up(share, WARP))
        rows = self._fit(ub_bytes, most, WARP)
        cores, tile = self._cores(ceil_div(self.labels.size, rows)), rows * self._cols
        launch = self._launch("narrow_rows", cores, ub_bytes(rows), tile, tile_rows=rows)
        return Plan("full_load", (launch,))

    def _short_rows(self) -> Plan | None:
        width = pitch(self._cols, self.features.dtype)

        def ub_bytes(rows: int) -> int:
            scratch = float_bytes(8 * round_up(rows, 8), 2 * ceil_div(self._cols, REPEAT))
            return 2 * self._queue(rows * width) + 5 * float_bytes(rows) + scratch

        if width > _SHORT_ROW or ub_bytes(1) > self.platform.simt_ub_bytes:
            return None
        cores = self._cores(self.labels.size)
        # The steps between two rows are too many for a tiny tile to pay.
        most = round_up(max(self.platform.tile_elements, 1024) // width, 8)
        rows = self._fit(ub_bytes, min(most, MOST_REPEATS, ceil_div(self.labels.size, cores)), 1)
        launch = self._launch("short_rows", cores, ub_bytes(rows), rows * width, tile_rows=rows)
        return Plan("full_load", (launch,))

    def _long_rows(self) -> Plan | None:
        def ub_bytes(tile: int) -> int:
            row = float_bytes(self._cols) + self._row_state(tile, ceil_div(self._cols, tile))
            return 2 * self._queue(tile) + row

        # Small tiles need more maxima, so the need for UB does not rise steadily with the tile.
        most = round_up(min(self._most_tile, self._cols), REPEAT)
        tiles = range(most, max(most // 8, REPEAT - 1), -REPEAT)
        tile = next((t for t in tiles if ub_bytes(t) <= self.platform.simt_ub_bytes), None)
        if tile is None:
            return None
        cores, parts = self._cores(self.labels.size), ceil_div(self._cols, tile)
        launch = self._launch("long_rows", cores, ub_bytes(tile), tile, parts=parts)
        return Plan("full_load", (launch,))

    def _split_rows(self) -> Plan:
        """One launch sums each segment of each row, and a second merges the sums."""

        def split(tile: int) -> tuple[int, int]:
            """The tiles in a segment, and the segments in a row. Both must fit UB."""
            tiles = ceil_div(self._cols, tile)
            each = ceil_div(tiles, self.platform.cores)
            # A chip has cores enough to give each a segment of one row, so a small batch fills it.
            if not self.platform.arch or max(each, ceil_div(tiles, each)) > _SEGMENT_TILES:
                each = max(min(_SEGMENT_TILES, each), math.isqrt(tiles))
            return each, ceil_div(tiles, each)

        def sum_bytes(tile: int) -> int:
            queues = self._queue(tile) + 2 * self._queue(1, FLOAT32)
            return queues + self._row_state(tile, split(tile)[0])

        def finish_bytes(tile: int) -> int:
            queues = 2 * self._queue(tile) + self._queue(split(tile)[1], FLOAT32)
            return queues + self._row_state(tile, split(tile)[1])

        tile = self._fit(lambda t: max(sum_bytes(t), finish_bytes(t)), self._most_tile, REPEAT)
        tiles, segments = split(tile)
        items = self.labels.size * segments
        cores, segment = self._cores(items), tiles * tile
        launches = (
            self._launch(
                "sum_segments", cores, sum_bytes(tile), tile, parts=tiles, segment=segment
            ),
            self._launch(
                "finish_segments", cores, finish_bytes(tile), tile, parts=segments, segment=segment
            ),
        )
        return Plan("split_r", launches, workspace_bytes=2 * 4 * items)

    def _row_state(self, tile: int, parts: int) -> int:
        """The UB of one `Rows` of one row, and of one `Parts`."""
        return (
            5 * float_bytes(1)
            + 3 * float_bytes(parts)
            + float_bytes(2 * ceil_div(tile + parts, REPEAT))
        )

    def _queue(self, tile: int, dtype: DType | None = None) -> int:
        dtype = self.features.dtype if dtype is None else dtype
        return tile_bytes(dtype, tile, self.platform.buffers)

    def _fit(self, ub_bytes: Callable[[int], int], most: int, step: int) -> int:
        return largest_fit(self.platform.simt_ub_bytes, ub_bytes, most, step)

    def _cores(self, items: int) -> int:
        return cores_for(self.platform, items, 2 * self.features.nbytes)

    def _launch(self, name: str, cores: int, ub_bytes: int, tile: int, **sizes: int) -> Launch:
        threads = threads_for(self.platform, sizes.get("tile_rows", 1))
        tiling = {
            "rows": self.labels.size,
            "cols": self._cols,
            "segment": 0,
            "ignore_index": self.ignore_index,
            "parts": 0,
            "tile": tile,
            "tile_rows": 1,
            **sizes,
            "pitch": tile // sizes.get("tile_rows", 1),
            "buffers": self.platform.buffers,
            "threads": threads,
            "label_bytes": self.labels.dtype.itemsize,
            "scaled": self.scaled,
            "likelihoods": self.likelihoods,
            "gradient": self.gradient,
            "stream": self.features.nbytes >= self.platform.stream_bytes,
        }
        reads_ahead = self.platform.arch and self.platform.buffers > 1 and "tile_rows" not in sizes
        entry = f"cross_entropy_{name}"
        types = (self.features.dtype, True) if reads_ahead else (self.features.dtype,)
        launch = _SOURCE.launch(
            entry, types, tiling, cores=cores, ub_bytes=ub_bytes, threads=threads
        )
        # Unless it is scaled the kernel does not read `scale`, which the public operator lacks.
        return launch if self.scaled else launch.bind(scale="workspace")

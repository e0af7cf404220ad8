from ascops import FLOAT32, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    largest_fit,
    pitch,
    round_up,
    row_sum_bytes,
    split_flat,
    step_tile,
    tile_bytes,
    totals_bytes,
)
from ascops_norm._rows import (
    row_factor_bytes,
    runs_ahead,
    short_rows_per_tile,
    short_tile_bytes,
    whole_row_tile,
)

_SOURCE = KernelSource(__file__)
_LEAST_SEGMENT = 2048  # A row's part of one must be long enough for a CPU to fetch ahead.
_LEAST_ROWS = 4  # For each core, so that its share of dgamma is small beside its share of x.


class Tiler:
    def __init__(self, x: TensorDesc, gamma: TensorDesc, platform: Platform) -> None:
        self.x, self.gamma, self.platform = x, gamma, platform
        self.rows, self.cols = x.size // gamma.size, gamma.size
        self.cores = cores_for(platform, self.rows // _LEAST_ROWS, 3 * x.nbytes)

    def plan(self) -> Plan:
        if self.rows == 0:
            return Plan("empty", (self._merge("dgamma", 0, self.cols),))
        return self.short_rows() or self.whole_rows() or self.split_rows()

    def short_rows(self) -> Plan | None:
        if self.platform.is_host and self.cols >= REPEAT:
            return None  # A row at a time, in joined steps, is then faster.
        width = pitch(self.cols, self.x.dtype)

        def ub_bytes(rows: int) -> int:
            queues = self._queues(rows * width, width) + self._floats(rows)
            return queues + short_tile_bytes(rows) + totals_bytes(rows * width)

        most = ceil_div(self.rows, self.cores)
        if not (rows := short_rows_per_tile(self.platform, width, ub_bytes, most)):
            return None
        return self._by_rows("short_rows", ub_bytes(rows), tile=rows * width, tile_rows=rows)

    def whole_rows(self) -> Plan | None:
        def ub_bytes(tile: int) -> int:
            kept = 3 * 4 * pitch(self.cols, FLOAT32) + totals_bytes(self.cols)
            sums = row_sum_bytes(tile) + row_factor_bytes(self.platform)
            return self._queues(tile, tile) + sums + kept

        tile = whole_row_tile(self.platform, self.cols, ub_bytes)
        return self._by_rows("whole_rows", ub_bytes(tile), tile=tile) if tile else None

    def split_rows(self) -> Plan:
        """Cores take columns. Each row's sum of g * h passes through the workspace."""

        def ub_bytes(tile: int, segment: int) -> int:
            kept = 4 * segment + totals_bytes(segment)
            return self._queues(tile, tile) + row_sum_bytes(tile) + self._floats(1) + kept

        platform = self.platform
        cores = cores_for(platform, ceil_div(self.cols, REPEAT), 3 * self.x.nbytes)
        most = round_up(ceil_div(self.cols, cores), REPEAT)
        tile = largest_fit(
            platform.ub_bytes, lambda n: ub_bytes(n, n), min(most, step_tile(platform)), REPEAT
        )
        longest = min(most, max(16 * tile, _LEAST_SEGMENT))
        segment = largest_fit(platform.ub_bytes, lambda n: ub_bytes(tile, n), longest, tile)
        segments = ceil_div(self.cols, segment)
        first, last = (
            self._launch(
                name, min(cores, segments), ub_bytes(tile, segment), tile=tile, segment=segment
            )
            for name in ("sum_segments", "finish_segments")
        )
        launches = (first, self._merge("sums", segments, self.rows), last)
        return Plan("split_rows", launches, workspace_bytes=4 * segments * self.rows)

    def _by_rows(self, variant: str, ub_bytes: int, **sizes: int) -> Plan:
        """Cores take rows. Each leaves its share of dgamma in the workspace."""
        launches = (
            self._launch(variant, self.cores, ub_bytes, **sizes),
            self._merge("dgamma", self.cores, self.cols),
        )
        return Plan(variant, launches, workspace_bytes=4 * self.cores * self.cols)

    def _floats(self, tile: int) -> int:
        return tile_bytes(FLOAT32, tile, self.platform.buffers)

    def _queues(self, tile: int, gamma: int) -> int:
        buffers = self.platform.buffers
        return 3 * tile_bytes(self.x.dtype, tile, buffers) + tile_bytes(
            self.gamma.dtype, gamma, buffers
        )

    def _launch(self, name: str, cores: int, ub_bytes: int, **sizes: int) -> Launch:
        tiling = {
            "rows": self.rows,
            "cols": self.cols,
            "segment": 0,
            "tile_rows": 1,
            **sizes,
            "buffers": self.platform.buffers,
            "inverse_cols": 1 / self.cols,
            "stream": self.x.nbytes >= self.platform.stream_bytes,
        }
        ahead = runs_ahead(self.platform) if name == "whole_rows" else ()
        types = (self.x.dtype, self.gamma.dtype)
        return _SOURCE.launch(
            f"rms_norm_grad_{name}", (*types, *ahead), tiling, cores=cores, ub_bytes=ub_bytes
        )

    def _merge(self, name: str, parts: int, length: int) -> Launch:
        def ub_bytes(tile: int, batch: int = 1) -> int:
            return self._floats(batch * tile) + self._floats(tile) + totals_bytes(tile)

        cores, tile = split_flat(self.platform, length, 4 * (parts + 1) * length, ub_bytes)
        # A part's tile may be a few hundred bytes, so a chip fetches several with one copy.
        batch = 1
        if not self.platform.is_host and 4 * length < 1 << 32:  # A copy's stride has 32 bits.
            most = min(parts // self.platform.buffers, self.platform.tile_elements // tile, 4095)
            batch = largest_fit(self.platform.ub_bytes, lambda n: ub_bytes(tile, n), most)
        sizes = {"parts": parts, "length": length, "tile": tile, "batch": batch}
        tiling = {**sizes, "buffers": self.platform.buffers}
        return _SOURCE.launch(
            f"rms_norm_grad_merge_{name}", (), tiling, cores=cores, ub_bytes=ub_bytes(tile, batch)
        )

"""Plans for convolutions with one input channel in each group. None leaves one to the cube."""

from collections.abc import Callable
from math import gcd, prod
from typing import NamedTuple

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform
from ascops.tiling import (
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    pitch,
    round_up,
    totals_bytes,
)
from ascops_conv._shared.blocking import evenly
from ascops_conv._shared.convolution import Axis, Convolution

VARIANTS = VARIANT, _IN_PLACE = "depthwise", "depthwise_in_place"
"""The filter gradient has only the first."""

_SOURCE = KernelSource(__file__)
_GROUP, _STEP_PIXELS, _STEP_TAPS = 16, 7, 5  # As in the headers.
_MOST_MULTIPLIER = 8  # More filters for each channel make a matrix that is worth the cube.
_MOST_REPEATS = 255
_MOST_STAGED_PIXELS = 2032  # What one TransDataTo5HD can turn.
_MOST_SUMMED = 1024  # The pixels of a tile, which the filter gradient adds one after another.

# On a CPU the window stays in the second cache, and what is staged in the first. Both count floats.
_HOST_WINDOW, _HOST_STAGED = 32_768, 4096
_HOST_LANES = 128
_HOST_CORES = 16  # Each clears its window and loads its weights.
_MOST_IN_PLACE = 512  # With more channels, a row's pixels all fall into one set of the cache.


class Sums(NamedTuple):
    """A launch that leaves the filter gradient in parts: [part, block of lanes, tap, lane]."""

    launch: Launch
    parts: int
    lanes: int


def forward(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan | None:
    if not _is_depthwise(c):
        return None
    return _Tiler(c, dtype, platform).convolve("x", has_bias)


def input_gradient(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan | None:
    if not _is_depthwise(c):
        return None
    return _Tiler(c, dtype, platform, backward=True).convolve("out_backprop", has_bias)


def filter_gradient(c: Convolution, dtype: DType, platform: Platform) -> Sums | None:
    if not _is_depthwise(c):
        return None
    return _Tiler(c, dtype, platform, sums=True).correlate()


def _is_depthwise(c: Convolution) -> bool:
    return c.group_channels == 1 and c.group_filters <= _MOST_MULTIPLIER and c.batch > 0


class _Tile(NamedTuple):
    lanes: int
    rows: int
    columns: int


class _Buffers(NamedTuple):
    window: int
    staged: int
    chunk_rows: int
    ub_bytes: int


class _Tiler:
    """Its x and y are the kernel's: what the window is cut from, and what is cut into tiles."""

    def __init__(
        self,
        c: Convolution,
        dtype: DType,
        platform: Platform,
        backward: bool = False,
        sums: bool = False,
    ) -> None:
        self.c, self.dtype, self.platform = c, dtype, platform
        self.backward, self.sums = backward, sums
        h, w = c.height, c.width
        ends = [(c.channels, h.size, w.size), (c.filters, h.outputs, w.outputs)]
        self.x, self.y = ends[::-1] if backward else ends
        self.passes = c.group_filters if backward else 1
        self.taps = h.kernel * w.kernel
        # A CPU's own guesses serve for pixels that its last cache holds.
        large = 2 * c.batch * prod(self.x) * dtype.itemsize >= platform.stream_bytes
        self.foresees = platform.is_host and (large or not c.channels_last)

    def convolve(self, x: str, has_bias: bool) -> Plan | None:
        tensors = {"x": x, "bias": "bias" if has_bias else None}
        if launch := self._in_place():
            return Plan(_IN_PLACE, (launch.bind(**tensors),))
        if not (tile := self._tile()):
            return None
        items = ceil_div(self.y[0], tile.lanes) * self._tiles(tile)
        launch = self._launch("convolve", (self.dtype,), tile, self._buffers(tile), items)
        return Plan(VARIANT, (launch.bind(**tensors),))

    def correlate(self) -> Sums | None:
        if not (tile := self._tile()):
            return None
        blocks, buffers = ceil_div(self.y[0], tile.lanes), self._buffers(tile)
        parts = min(self._tiles(tile), ceil_div(self._cores(self.platform.cores), blocks))
        launch = self._launch("correlate", (self.dtype,), tile, buffers, blocks * parts, parts)
        return Sums(launch, parts, tile.lanes)

    def _in_place(self) -> Launch | None:
        """For pixels that a CPU can read where they lie, with offsets of 32 bits."""
        c, (channels, height, width) = self.c, self.y
        able = self.platform.is_host and c.channels_last and self.dtype == FLOAT32
        if not able or c.channels != c.filters or channels % _GROUP or channels > _MOST_IN_PLACE:
            return None
        sides = (a.before + a.size + a.after + 2 * a.stride for a in (c.height, c.width))
        staged = pitch(self.taps, FLOAT32) * channels  # Only the weights pass through.
        buffers = _Buffers(0, staged, 0, self._common_bytes(channels, staged, writes=False))
        if 2 * prod(sides) * channels >= 1 << 31 or not self._holds(buffers, channels):
            return None
        # What is foreseen must stay in the second cache. The border's steps want tall tiles.
        rows = 4 if self.foresees else 2 * _STEP_PIXELS
        if self.backward:
            rows *= c.height.stride
        elif self.foresees:
            rows = ceil_div(rows, c.height.stride)
        tile = _Tile(channels, evenly(height, rows), evenly(width, _MOST_REPEATS))
        return self._launch("convolve_in_place", (), tile, buffers, self._tiles(tile))

    def _tile(self) -> _Tile | None:
        channels, height, width = self.y
        if self.platform.is_host:
            most = _HOST_LANES if self.c.channels_last else _GROUP
        else:  # A call has 64 lanes, and 8 bits for the blocks from one pixel to the next.
            most = min(64, 8 * _MOST_REPEATS // self.c.width.stride)
        # A window of one row of outputs would be mostly what it shares with its neighbours.
        least = _Tile(evenly(channels, most, _GROUP), min(height, 2), min(width, _GROUP))
        while not (cached := self._fits(least, cached=True)) and least.lanes > _GROUP:
            least = least._replace(lanes=round_up(least.lanes // 2, _GROUP))
        if not cached and not self._fits(least._replace(rows=1, columns=1), cached):
            return None

        def largest(size: int, most: int, tile_of: Callable[[int], _Tile]) -> int:
            if not self._fits(tile_of(most := min(size, most)), cached):
                most = largest_fit(0, lambda n: not self._fits(tile_of(n), cached), most)
            return evenly(size, most)

        lanes = least.lanes
        columns = largest(width, _MOST_REPEATS, lambda n: _Tile(lanes, least.rows, n))
        rows = largest(height, _MOST_SUMMED // columns, lambda n: _Tile(lanes, n, columns))
        return _Tile(lanes, rows, columns)

    def _fits(self, tile: _Tile, cached: bool) -> bool:
        needs = self._buffers(tile)
        if cached and self.platform.is_host and needs.window > _HOST_WINDOW:
            return False
        return self._holds(needs, tile.lanes)

    def _holds(self, needs: _Buffers, lanes: int) -> bool:
        turned = needs.staged <= _MOST_STAGED_PIXELS * lanes
        return turned and needs.ub_bytes <= self.platform.ub_bytes

    def _span(self, axis: Axis, outputs: int) -> int:
        """The most positions of x that so many outputs read."""
        reach = (axis.kernel - 1) * axis.dilation
        if self.backward:
            return (outputs - 1 + reach) // axis.stride + 1
        return (outputs - 1) * axis.stride + reach + 1

    def _buffers(self, tile: _Tile) -> _Buffers:
        (lanes, rows, columns), dtype, platform = tile, self.dtype, self.platform
        width = self._span(self.c.width, columns)
        window = self._span(self.c.height, rows) * width * lanes
        # Staging takes at least a row of whatever passes, and several passes keep all their sums.
        line, loaded = (
            pitch(columns, dtype),
            max(min(width, self.x[2]), 1 if self.sums else self.taps),
        )
        pixels = max(pitch(loaded, dtype) * self.passes, line * (rows if self.passes > 1 else 1))
        wanted = _HOST_STAGED if platform.is_host else platform.tile_elements // 4
        pixels = round_up(max(pixels, min(wanted, platform.ub_bytes // 64) // lanes), _GROUP)
        staged = pixels * lanes
        ub_bytes = self._common_bytes(lanes, staged, writes=not self.sums) + float_bytes(window)
        if self.sums:
            room = _STEP_TAPS * _GROUP if platform.is_host else columns * lanes
            ub_bytes += float_bytes(rows * columns * lanes, room) + totals_bytes(self.taps * lanes)
        return _Buffers(window, staged, pixels // line, ub_bytes)

    def _common_bytes(self, lanes: int, staged: int, writes: bool) -> int:
        """Of an ImageReader, perhaps an ImageWriter and, but in the filter gradient, the Sums."""
        buffers = self.platform.buffers
        copies = buffers + 1 + writes * (buffers + (self.dtype != FLOAT32))
        sums = () if self.sums else (self.taps * lanes, lanes, staged, (_STEP_PIXELS + 1) * _GROUP)
        return copies * staged * self.dtype.itemsize + float_bytes(lanes, *sums)

    def _tiles(self, tile: _Tile) -> int:
        return self.c.batch * ceil_div(self.y[1], tile.rows) * ceil_div(self.y[2], tile.columns)

    def _cores(self, items: int) -> int:
        cores = cores_for(self.platform, items, 4 * self.c.batch * (prod(self.x) + prod(self.y)))
        return min(cores, _HOST_CORES) if self.platform.is_host else cores

    def _launch(
        self,
        entry: str,
        types: tuple[DType, ...],
        tile: _Tile,
        buffers: _Buffers,
        items: int,
        parts: int = 1,
    ) -> Launch:
        c, platform, axes = self.c, self.platform, (self.c.height, self.c.width)
        fields = {
            "lanes": tile.lanes,
            "staged": buffers.staged,
            "buffers": platform.buffers,
            "joined": platform.is_host,
            "images": c.batch,
            "x_channels": self.x[0],
            "y_channels": self.y[0],
            "x_size": self.x[1:],
            "y_size": self.y[1:],
            "taps": [axis.kernel for axis in axes],
            "stride": [axis.stride for axis in axes],
            "dilation": [axis.dilation for axis in axes],
            "before": [axis.before for axis in axes],
            "period": [axis.stride // gcd(axis.stride, axis.dilation) for axis in axes],
            "tile": tile[1:],
            "chunk_rows": buffers.chunk_rows,
            "window": buffers.window,
            "parts": parts,
            "planes": not c.channels_last,
            "filter_planes": c.filter_format != "HWCN",
            "backward": self.backward,
            "foresees": self.foresees,
            "stream": c.batch * prod(self.y) * self.dtype.itemsize >= platform.stream_bytes,
        }
        cores, ub_bytes = self._cores(items), buffers.ub_bytes
        return _SOURCE.launch(f"depthwise_{entry}", types, fields, cores=cores, ub_bytes=ub_bytes)

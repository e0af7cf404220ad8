"""Plans for convolutions with one input channel in each group. None leaves one to the cube."""

from dataclasses import dataclass
from math import gcd
from typing import Any, NamedTuple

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
from ascops_conv._shared.convolution import Axis, Convolution

VARIANT = "depthwise"

_SOURCE = KernelSource(__file__)
_MOST_MULTIPLIER = 8
"""More filters for each channel make a matrix that is worth the cube."""
_GROUP = 16
_MOST_REPEATS = 255
_MOST_STAGED_PIXELS = 2032
"""What one TransDataTo5HD can turn."""
_STEP_PIXELS, _STEP_TAPS = 7, 5
_MOST_SUMMED = 1024
"""The pixels of a tile of the filter gradient, which a CPU adds up one after another."""
_HOST_WINDOW, _HOST_STAGED = 32768, 4096
"""Floats. The window stays in a CPU's second cache, and what is staged in its first."""
_HOST_LANES = 64
_HOST_CORES = 16


class Sums(NamedTuple):
    """A launch that leaves the filter gradient in parts: [part, block of lanes, tap, lane]."""

    launch: Launch
    parts: int
    lanes: int


def forward(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan | None:
    tiler = _Tiler(c, dtype, platform, backward=False, sums=False)
    return tiler.convolve(bias="bias" if has_bias else None)


def input_gradient(c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan | None:
    tiler = _Tiler(c, dtype, platform, backward=True, sums=False)
    return tiler.convolve(bias="bias" if has_bias else None, x="out_backprop")


def filter_gradient(c: Convolution, dtype: DType, platform: Platform) -> Sums | None:
    return _Tiler(c, dtype, platform, backward=False, sums=True).correlate()


class _Tile(NamedTuple):
    lanes: int
    rows: int
    columns: int


class _Buffers(NamedTuple):
    window: int
    staged: int
    chunk_rows: int
    ub_bytes: int


@dataclass
class _Tiler:
    """Its x and y are the kernel's: what the window is cut from, and what is cut into tiles."""

    c: Convolution
    dtype: DType
    platform: Platform
    backward: bool
    sums: bool

    def __post_init__(self) -> None:
        c, h, w = self.c, self.c.height, self.c.width
        ends = [(c.channels, h.size, w.size), (c.filters, h.outputs, w.outputs)]
        self.x, self.y = ends[::-1] if self.backward else ends
        self.passes = c.group_filters if self.backward else 1
        self.taps = h.kernel * w.kernel

    def convolve(self, **tensors: str | None) -> Plan | None:
        if not (tile := self._tile()):
            return None
        blocks = ceil_div(self.y[0], tile.lanes)
        launch = self._launch("depthwise_convolve", tile, blocks * self._tiles(tile), parts=1)
        return Plan(VARIANT, (launch.bind(**tensors),))

    def correlate(self) -> Sums | None:
        if not (tile := self._tile()):
            return None
        blocks = ceil_div(self.y[0], tile.lanes)
        cores = self._cores(self.platform.cores)
        parts = min(self._tiles(tile), ceil_div(cores, blocks))
        launch = self._launch("depthwise_correlate", tile, blocks * parts, parts)
        return Sums(launch, parts, tile.lanes)

    def _tile(self) -> _Tile | None:
        c, host = self.c, self.platform.is_host
        if c.batch == 0 or c.group_channels > 1 or c.group_filters > _MOST_MULTIPLIER:
            return None
        channels, height, width = self.y
        if host:
            most = _HOST_LANES if c.channels_last else _GROUP
        else:  # A call has 64 lanes, and its stride 8 bits.
            most = min(64, 8 * _MOST_REPEATS // c.width.stride // _GROUP * _GROUP)
        lanes = round_up(ceil_div(channels, ceil_div(channels, most)), _GROUP)
        if not self._fits(_Tile(lanes, min(height, 2), min(width, _GROUP)), cached=True):
            lanes = _GROUP
        if not self._fits(_Tile(lanes, 1, 1), cached=False):
            return None
        cached = self._fits(_Tile(lanes, min(height, 2), min(width, _GROUP)), cached=True)

        def most_of(size: int, tile_of: Any) -> int:
            if self._fits(tile_of(size), cached):
                return size
            return largest_fit(0, lambda n: not self._fits(tile_of(n), cached), size)

        # A window of few rows would be mostly the rows that it shares with its neighbours.
        least = min(height, 2)
        columns = most_of(min(width, _MOST_REPEATS), lambda n: _Tile(lanes, least, n))
        columns = ceil_div(width, ceil_div(width, columns))
        rows = most_of(min(height, _MOST_SUMMED // columns), lambda n: _Tile(lanes, n, columns))
        return _Tile(lanes, ceil_div(height, ceil_div(height, rows)), columns)

    def _fits(self, tile: _Tile, cached: bool) -> bool:
        needs = self._buffers(tile)
        if cached and self.platform.is_host and needs.window > _HOST_WINDOW:
            return False
        turned = needs.staged <= _MOST_STAGED_PIXELS * tile.lanes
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
        line = pitch(columns, dtype)
        # At least a row of everything that passes through, and a pass keeps all its sums.
        loaded = max(min(width, self.x[2]), 1 if self.sums else self.taps)
        pixels = max(pitch(loaded, dtype) * self.passes, line * (rows if self.passes > 1 else 1))
        wanted = _HOST_STAGED if platform.is_host else platform.tile_elements // 4
        wanted = min(wanted, platform.ub_bytes // 64) // lanes
        pixels = round_up(max(pixels, wanted), _GROUP)
        staged = pixels * lanes
        each = staged * dtype.itemsize
        ub_bytes = (platform.buffers + 1) * each + float_bytes(lanes, window)
        if self.sums:
            room = _STEP_TAPS * _GROUP if platform.is_host else columns * lanes
            ub_bytes += float_bytes(rows * columns * lanes, room) + totals_bytes(self.taps * lanes)
        else:
            ub_bytes += (platform.buffers + (dtype != FLOAT32)) * each
            ub_bytes += float_bytes(self.taps * lanes, lanes, staged, _STEP_PIXELS * _GROUP)
        return _Buffers(window, staged, pixels // line, ub_bytes)

    def _tiles(self, tile: _Tile) -> int:
        return self.c.batch * ceil_div(self.y[1], tile.rows) * ceil_div(self.y[2], tile.columns)

    def _cores(self, items: int) -> int:
        elements = sum(channels * height * width for channels, height, width in (self.x, self.y))
        cores = cores_for(self.platform, items, self.c.batch * elements * 4)
        return min(cores, _HOST_CORES) if self.platform.is_host else cores

    def _launch(self, entry: str, tile: _Tile, items: int, parts: int) -> Launch:
        c, buffers = self.c, self._buffers(tile)
        axes = c.height, c.width
        fields = {
            "lanes": tile.lanes,
            "staged": buffers.staged,
            "buffers": self.platform.buffers,
            "joined": self.platform.is_host,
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
        }
        cores = self._cores(items)
        return _SOURCE.launch(entry, (self.dtype,), fields, cores=cores, ub_bytes=buffers.ub_bytes)

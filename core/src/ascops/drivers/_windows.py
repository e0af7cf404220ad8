"""The tiling of ascops/windows.h."""

from collections.abc import Callable
from math import gcd, prod
from typing import Any, NamedTuple

from ascops._dtypes import FLOAT32, DType
from ascops._errors import TilingError
from ascops._plan import Launch, Plan
from ascops._platforms import Platform
from ascops._source import KernelSource, driver_constant
from ascops.drivers._arrays import Types, arrays_of
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    evenly,
    float_bytes,
    greater,
    largest_fit,
    pitch,
    round_up,
    totals_bytes,
)

_LANES = driver_constant("kWindowLanes")
_STEP_PIXELS, _STEP_TAPS = driver_constant("kWindowStepPixels"), driver_constant("kWindowStepTaps")
_MOST_REPEATS = 255
_MOST_STAGED_PIXELS = 2032  # What one TransDataTo5HD can turn.
_MOST_SUMMED = 1024  # The pixels of a tile, which ForEachTap adds one after another.

# On a CPU the patch stays in the second cache, and what is staged in the first. Both count floats.
_HOST_PATCH, _HOST_STAGED = 32_768, 4096
_HOST_LANES = 128
_HOST_CORES = 16  # Each pads its patch and loads its weights.
_MOST_IN_PLACE = 512  # With more channels, a row's pixels all fall into one set of the cache.


class WindowAxis(NamedTuple):
    """The height or the width. Output o reads position o * stride - before + tap * dilation."""

    size: int
    kernel: int
    stride: int
    dilation: int
    before: int
    after: int
    outputs: int


class Sliding(NamedTuple):
    """A window over a batch of images. Each of their channels gives `multiplier` of the result."""

    images: int
    channels: int
    height: WindowAxis
    width: WindowAxis
    channels_last: bool
    multiplier: int = 1
    taps_last: bool = True
    """Whether a `TapIn` is [channel, tap], and not [tap, channel]."""


class TapSums(NamedTuple):
    """A launch that leaves floats as [part, block of `lanes` channels, tap, lane]."""

    launch: Launch
    parts: int
    lanes: int


def windows(
    source: KernelSource,
    entry: str,
    types: Types,
    sliding: Sliding,
    platform: Platform,
    *,
    backward: bool = False,
    **own: Any,
) -> Plan:
    """The plan for an entry that calls `ForEachWindow`: "empty", "patches" or "in_place".

    With `backward`, the entry reads what has the result's shape and writes what has the images':
    each pixel takes in the outputs whose windows cover it. `own` are the fields that its tiling
    struct has beside the driver's.
    """
    if not (sliding.images and sliding.channels):
        return Plan("empty")
    (dtype,) = arrays_of(source, entry, types).of("Out")
    tiler = _Tiler(sliding, dtype, platform, backward=backward)
    cut = tiler.in_place() or tiler.patches()
    items = ceil_div(tiler.y[0], cut.tile.lanes) * tiler.tiles(cut.tile)
    fields, cores = tiler.fields(cut) | own, tiler.cores(items)
    launch = source.launch(entry, types, fields, cores=cores, ub_bytes=cut.ub_bytes)
    return Plan("patches" if cut.patch else "in_place", (launch,))


def tap_sums(
    source: KernelSource, entry: str, types: Types, sliding: Sliding, platform: Platform, **own: Any
) -> TapSums:
    """For an entry that calls `ForEachTap` on one image or more."""
    tiler = _Tiler(sliding, arrays_of(source, entry, types).of("In")[0], platform, sums=True)
    cut = tiler.patches()
    blocks = ceil_div(tiler.y[0], cut.tile.lanes)
    parts = min(tiler.tiles(cut.tile), ceil_div(tiler.cores(platform.cores), blocks))
    fields, cores = tiler.fields(cut, parts) | own, tiler.cores(blocks * parts)
    launch = source.launch(entry, types, fields, cores=cores, ub_bytes=cut.ub_bytes)
    return TapSums(launch, parts, cut.tile.lanes)


class _Tile(NamedTuple):
    lanes: int
    rows: int
    columns: int


class _Cut(NamedTuple):
    tile: _Tile
    patch: int
    staged: int
    chunk_rows: int
    ub_bytes: int


class _Tiler:
    """Its x and y are the kernel's: what patches are cut from, and what is cut into tiles."""

    def __init__(
        self,
        sliding: Sliding,
        dtype: DType,
        platform: Platform,
        backward: bool = False,
        sums: bool = False,
    ) -> None:
        self.sliding, self.dtype, self.platform = sliding, dtype, platform
        self.backward, self.sums = backward, sums
        images, channels, h, w, channels_last, multiplier, _ = sliding
        ends = [(channels, h.size, w.size), (channels * multiplier, h.outputs, w.outputs)]
        self.x, self.y = ends[::-1] if backward else ends
        self.axes = h, w
        self.passes = multiplier if backward else 1
        self.taps = h.kernel * w.kernel
        # A CPU's own guesses serve for pixels that its last cache holds.
        large = 2 * images * prod(self.x) * dtype.itemsize >= platform.stream_bytes
        self.foresees = platform.is_host and (large or not channels_last)

    def in_place(self) -> _Cut | None:
        """For pixels that a CPU can read where they lie, with offsets of 32 bits."""
        sliding, (channels, height, width) = self.sliding, self.y
        able = self.platform.is_host and sliding.channels_last and self.dtype == FLOAT32
        if not able or sliding.multiplier > 1 or channels % _LANES or channels > _MOST_IN_PLACE:
            return None
        sides = (a.before + a.size + abs(a.after) + 2 * a.stride for a in self.axes)
        if 2 * prod(sides) * channels >= 1 << 31:
            return None
        # What is foreseen must stay in the second cache. The border's steps want tall tiles.
        rows = 4 if self.foresees else 2 * _STEP_PIXELS
        if self.backward:
            rows *= sliding.height.stride
        elif self.foresees:
            rows = ceil_div(rows, sliding.height.stride)
        tile = _Tile(channels, evenly(height, rows), evenly(width, _MOST_REPEATS))
        staged = pitch(self.taps, FLOAT32) * channels  # Only the weights pass through.
        ub_bytes = self._reader_bytes(channels, staged) + self._slider_bytes(channels)
        cut = _Cut(tile, 0, staged, 0, ub_bytes)
        return cut if self._holds(cut) else None

    def patches(self) -> _Cut:
        channels, height, width = self.y
        if self.platform.is_host:
            most = _HOST_LANES if self.sliding.channels_last else _LANES
        else:  # A call has 8 bits for the blocks from one pixel to the next.
            most = min(REPEAT, 8 * _MOST_REPEATS // self.sliding.width.stride)
        # The patch of one row of outputs would be mostly what it shares with its neighbours.
        least = _Tile(evenly(channels, most, _LANES), min(height, 2), min(width, _LANES))
        while not (cached := self._fits(least, cached=True)) and least.lanes > _LANES:
            least = least._replace(lanes=round_up(least.lanes // 2, _LANES))
        if most < _LANES or not (cached or self._fits(_Tile(_LANES, 1, 1), cached)):
            raise TilingError(
                f"a window of {_LANES} channels must fit UB, and on a chip its stride be at most "
                f"{8 * _MOST_REPEATS // _LANES}: {self.platform.name} has "
                f"{self.platform.ub_bytes:,} B, and the axes are {self.axes}"
            )

        def largest(size: int, most: int, tile_of: Callable[[int], _Tile]) -> int:
            if not self._fits(tile_of(most := min(size, most)), cached):
                most = largest_fit(0, lambda n: not self._fits(tile_of(n), cached), most)
            return evenly(size, most)

        lanes = least.lanes
        columns = largest(width, _MOST_REPEATS, lambda n: _Tile(lanes, least.rows, n))
        rows = largest(height, _MOST_SUMMED // columns, lambda n: _Tile(lanes, n, columns))
        return self._cut(_Tile(lanes, rows, columns))

    def tiles(self, tile: _Tile) -> int:
        in_an_image = ceil_div(self.y[1], tile.rows) * ceil_div(self.y[2], tile.columns)
        return self.sliding.images * in_an_image

    def cores(self, items: int) -> int:
        traffic = 4 * self.sliding.images * (prod(self.x) + prod(self.y))
        cores = cores_for(self.platform, items, traffic)
        return min(cores, _HOST_CORES) if self.platform.is_host else cores

    def fields(self, cut: _Cut, parts: int = 1) -> dict[str, Any]:
        sliding, platform, axes = self.sliding, self.platform, self.axes
        # After a stride, x may push y out of the cache where y alone would have stayed.
        moved = sliding.images * (prod(self.y) + greater(prod(self.x), prod(self.y)))
        return {
            "images": sliding.images,
            "x_channels": self.x[0],
            "y_channels": self.y[0],
            "x_size": self.x[1:],
            "y_size": self.y[1:],
            "taps": [axis.kernel for axis in axes],
            "stride": [axis.stride for axis in axes],
            "dilation": [axis.dilation for axis in axes],
            "before": [axis.before for axis in axes],
            "period": [axis.stride // gcd(axis.stride, axis.dilation) for axis in axes],
            "lanes": cut.tile.lanes,
            "tile": cut.tile[1:],
            "chunk_rows": cut.chunk_rows,
            "patch": cut.patch,
            "staged": cut.staged,
            "buffers": platform.buffers,
            "parts": parts,
            "planes": not sliding.channels_last,
            "tap_planes": sliding.taps_last,
            "backward": self.backward,
            "joined": platform.is_host,
            "foresees": self.foresees,
            "stream": moved * self.dtype.itemsize // 2 >= platform.stream_bytes,
        }

    def _fits(self, tile: _Tile, cached: bool) -> bool:
        cut = self._cut(tile)
        return not (cached and self.platform.is_host and cut.patch > _HOST_PATCH) and self._holds(
            cut
        )

    def _holds(self, cut: _Cut) -> bool:
        turned = cut.staged <= _MOST_STAGED_PIXELS * cut.tile.lanes
        return turned and cut.ub_bytes <= self.platform.ub_bytes

    def _span(self, axis: WindowAxis, outputs: int) -> int:
        """The most positions of x that so many outputs read."""
        reach = (axis.kernel - 1) * axis.dilation
        if self.backward:
            return (outputs - 1 + reach) // axis.stride + 1
        return (outputs - 1) * axis.stride + reach + 1

    def _cut(self, tile: _Tile) -> _Cut:
        (lanes, rows, columns), dtype, platform = tile, self.dtype, self.platform
        width = self._span(self.sliding.width, columns)
        patch = self._span(self.sliding.height, rows) * width * lanes
        # Staging takes at least a row of whatever passes, and several passes keep all their sums.
        line = pitch(columns, dtype)
        loaded = max(min(width, self.x[2]), 1 if self.sums else self.taps)
        pixels = max(pitch(loaded, dtype) * self.passes, line * (rows if self.passes > 1 else 1))
        wanted = _HOST_STAGED if platform.is_host else platform.tile_elements // 4
        pixels = round_up(max(pixels, min(wanted, platform.ub_bytes // 64) // lanes), _LANES)
        staged = pixels * lanes
        ub_bytes = self._reader_bytes(lanes, staged) + float_bytes(patch)
        if self.sums:
            room = _STEP_TAPS * _LANES if platform.is_host else columns * lanes
            ub_bytes += float_bytes(rows * columns * lanes, room) + totals_bytes(self.taps * lanes)
        else:
            writer = (platform.buffers + (dtype != FLOAT32)) * staged * dtype.itemsize
            ub_bytes += self._slider_bytes(lanes) + writer + float_bytes(staged)
        return _Cut(tile, patch, staged, pixels // line, ub_bytes)

    def _reader_bytes(self, lanes: int, staged: int) -> int:
        return (self.platform.buffers + 1) * staged * self.dtype.itemsize + float_bytes(lanes)

    def _slider_bytes(self, lanes: int) -> int:
        """Of the weights, the starts and a Folder."""
        return float_bytes(self.taps * lanes, lanes, (_STEP_PIXELS + 1) * _LANES)

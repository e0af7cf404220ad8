"""The tiling of relay.h."""

from typing import NamedTuple

from ascops import DType, KernelSource, Launch, Platform
from ascops.tiling import (
    ceil_div,
    cores_for,
    evenly,
    float_bytes,
    pitch,
    round_up,
    tile_bytes,
    totals_bytes,
)

SOURCE = KernelSource(__file__)

_FILTERS, _CHANNELS, _TAPS = range(3)
_ORDERS = {
    "NCHW": (_FILTERS, _CHANNELS, _TAPS),
    "NHWC": (_FILTERS, _TAPS, _CHANNELS),
    "HWCN": (_TAPS, _CHANNELS, _FILTERS),
}
_MOST_TILE = 4096
_MOST_HOST_CORES = 16  # Each makes its own table for Gather.
_MOST_GAP = 1 << 30  # In floats: the 910B's copies have 32 bits for it.


class Parts(NamedTuple):
    """A filter gradient in the workspace: floats as [part, filter, strip, tap, channel]."""

    parts: int
    filters: int
    channels: int
    taps: int
    strip: int
    folded: int = 0
    """As in RelayTiling."""

    @property
    def filter_floats(self) -> int:
        if self.folded:
            return self.channels * self.folded * self.strip
        return round_up(self.channels, self.strip) * self.taps

    @property
    def nbytes(self) -> int:
        return 4 * self.parts * self.filters * self.filter_floats


def tile_floats(platform: Platform) -> int:
    return min(_MOST_TILE, platform.ub_bytes // (8 * platform.buffers + 32))


def relay(parts: Parts, filter_format: str, result: DType, platform: Platform) -> Launch:
    """From `workspace` into `y`. No parts add up to zeros."""
    size, strip = (parts.filters, parts.channels, parts.taps), parts.strip
    order = _, middle, inner = _ORDERS[filter_format]
    pitches = [size[middle] * size[inner]] * 3
    pitches[middle], pitches[inner] = size[inner], 1

    room = max(strip, tile_floats(platform))
    most_filters = parts.filters if parts.filter_floats < _MOST_GAP else 1
    filters = min(most_filters, room // strip, 32) if inner == _FILTERS else 1
    taps = evenly(parts.taps, room // (filters * strip))
    strips = room // (filters * taps * strip) if taps == parts.taps else 1
    strips = evenly(ceil_div(parts.channels, strip), strips)
    channels, row = strips * strip, strips * strip * taps
    if parts.folded:
        channels, taps, row = parts.channels, parts.taps, parts.filter_floats
    filters = min(most_filters, room // row)
    if inner == _FILTERS and 16 < filters < parts.filters:
        filters -= filters % 16
    tile = filters, channels, taps

    line = size[inner] if tile[inner] >= size[inner] else pitch(tile[inner], result)
    fetched, picked = filters * row, tile[middle] * line
    ub_bytes = (
        totals_bytes(8 if parts.parts == 1 else fetched)
        + platform.buffers * float_bytes(fetched)
        + tile_bytes(result, picked, platform.buffers)
        + float_bytes(picked)
    )
    tiles = ceil_div(size[0], tile[0]) * ceil_div(size[1], tile[1]) * ceil_div(size[2], tile[2])
    cores = cores_for(platform, tiles, parts._replace(parts=parts.parts + 1).nbytes)
    fields = {
        "pitch": pitches,
        "size": size,
        "tile": tile,
        "order": order,
        "parts": parts.parts,
        "strip": strip,
        "folded": parts.folded,
        "filter_floats": parts.filter_floats,
        "buffers": platform.buffers,
    }
    cores = min(cores, _MOST_HOST_CORES) if platform.is_host else cores
    return SOURCE.launch("filter_gradient_relay", (result,), fields, cores=cores, ub_bytes=ub_bytes)

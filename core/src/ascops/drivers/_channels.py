"""The tiling of ascops/channels.h."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ascops._dtypes import FLOAT32
from ascops._errors import TilingError
from ascops._plan import Launch, Plan
from ascops._platforms import Platform
from ascops._source import KernelSource, driver_constant
from ascops._tensors import Shape
from ascops.drivers._arrays import Arrays, Types, arrays_of, room_bytes
from ascops.drivers._merge import merge
from ascops.tiling import (
    MOST_REPEATS,
    REPEAT,
    ceil_div,
    cores_for,
    evenly,
    float_bytes,
    for_threads,
    greater,
    largest_fit,
    lesser,
    pitch,
    round_up,
    step_tile,
    totals_bytes,
)

_VALUES, _PASS_VALUES = driver_constant("kChannelValues"), driver_constant("kPassValues")
_LEAVES, _SHORT = driver_constant("kChannelLeaves"), driver_constant("kShortRow")
_LONG_PLANE = driver_constant("kLongPlane")
_OF_CHANNELS = "ChannelIn", "ChannelOut", "ChannelInOut", "RepeatedIn"
_OF_GROUPS = "GroupIn", "GroupOut"
_MOST_PLANES = 512  # In a block. Its values then stay in a CPU's first cache.
_CACHED_BYTES = 1 << 18  # Of a block, so that its later passes find it in a CPU's second cache.
_FORESEEN_BYTES = 1 << 20  # A CPU gains nothing by fetching a larger block ahead,
_L3_BYTES = 1 << 24  # nor where its last cache may hold them all.
_LEAST_PART = 128  # Fewer positions do not repay a CPU the work on their values.
_LEAST_PLANE = 32  # A smaller one does not fill a CPU's step.
# A CPU's cores take whole images if there are many, and a block would have little of each. Threads
# would else take cache lines from each other.
_MANY_IMAGES, _SMALL_IMAGE, _LEAST_RUN = 32, 16_384, 1024
_LEAST_IMAGES = 8  # Fewer do not repay laying the values out.
_BATCH_LANES = 512  # Of a sum, for the channels whose planes a CPU adds up in one go.
_MOST_SCALAR_COPIES = 1024  # The scalar pipe repeats a pattern until it fills whole blocks.


class ChannelLayout(NamedTuple):
    """An array as [outer, slabs, rows, width]. An element's channel is slab * width + column."""

    outer: int
    slabs: int
    rows: int
    width: int
    channels: int
    """Those from here on are padding."""


def channel_layout(shape: Shape, format: str, channels: int) -> ChannelLayout:
    """For NC1HWC0, a format that ends in C, or any other, whose channels are on axis 1."""
    if format == "NC1HWC0":
        return ChannelLayout(shape[0], shape[1], shape[2] * shape[3], shape[4], channels)
    if format.endswith("C") or math.prod(shape[2:]) == 1:
        return ChannelLayout(1, 1, math.prod(shape) // max(channels, 1), channels, channels)
    return ChannelLayout(shape[0], channels, math.prod(shape[2:]), 1, channels)


def channels(
    source: KernelSource,
    entry: str,
    types: Types,
    layout: ChannelLayout,
    platform: Platform,
    *,
    reductions: int = 0,
    group_size: int = 1,
    pools: int = 0,
    period: int = 0,
    **own: Any,
) -> Plan:
    """The plan for an entry that calls `ForEachChannel` on arrays of that layout.

    It is "empty", "channels_first", "channels_last" or "split_channels". `reductions` is the most
    sums that the formula makes. They are for each group of `group_size` channels, unless it goes on
    to make `pools` calls of Pool. A `RepeatedIn` has `period` numbers, which with channels last
    must be the width. `own` are the fields that the tiling struct has beside the driver's.
    """
    arrays = arrays_of(source, entry, types)
    positions = layout.outer * layout.rows
    sends = bool(arrays.of("ChannelOut", "ChannelInOut", "GroupOut"))
    if not (layout.channels and (positions or sends)):
        return Plan("empty")
    side = layout.width if layout.width > 1 else period or layout.slabs
    if group_size > 1 or period:
        _check_groups(layout, arrays, side, group_size, period or side)
    walked = layout if positions else layout._replace(outer=0, rows=1)
    tiler = _Tiler(walked, arrays, platform, reductions, group_size, side)
    if images := tiler.by_images():
        tiler, cut = images
    else:
        cut = tiler.columns() if layout.width > 1 else tiler.planes()
    block = cut.tile.block
    pieces, blocks = ceil_div(group_size, block), tiler.blocks(block)
    channel_sums = reductions if pools else 0
    if pools and pieces > 1:
        reductions += pools
    tiling = {
        **tiler.layout._asdict(),
        **cut.tile._asdict(),
        "each": layout.rows if images else 1,
        "parts": cut.parts,
        "grain": cut.grain,
        "period": period or layout.channels,
        "group_size": group_size,
        "side": tiler.side_for(block),
        "pieces": pieces,
        "ahead": tiler.ahead(cut),
        "buffers": platform.buffers,
        "reductions": reductions,
        "channel_sums": channel_sums,
        "inverse_count": 1 / (positions * group_size) if positions else math.nan,
        "stream": tiler.streams(),
        **own,
    }

    def launch(stage: int) -> Launch:
        fields = tiling | {"stage": stage}
        cores, ub_bytes = min(cut.cores, blocks * cut.parts), tiler.ub_bytes(cut.tile)
        if stage > 2 * reductions:
            cores = min(cores, blocks)
        elif stage % 2:
            parts, length = cut.parts, layout.channels
            if stage >= 2 * channel_sums:
                parts, length = parts * pieces, length // group_size
            cores, ub_bytes, *sizes = merge(platform, parts, length, [FLOAT32])
            fields["tile"], fields["step_rows"] = sizes
        return source.launch(entry, types, fields, cores=cores, ub_bytes=ub_bytes)

    variant = cut.variant if positions else "empty"
    if cut.parts * pieces == 1:
        return Plan(variant, (launch(2 * reductions),))
    launches = tuple(map(launch, range(2 * reductions + 1 + sends)))
    return Plan(variant, launches, workspace_bytes=4 * reductions * cut.parts * layout.channels)


def _check_groups(layout: ChannelLayout, arrays: Arrays, side: int, size: int, period: int) -> None:
    whole = layout.slabs * layout.width == layout.channels and layout.channels % side == 0
    if not whole or period != side or side % size:
        raise TilingError(
            f"group_size must divide the period, and that the channels, with no padding; with "
            f"channels last the period is the width: they are {size} and {period}, in {layout}"
        )
    if size > 1 and not arrays.of(*_OF_GROUPS):
        raise TilingError(f"groups need a GroupIn or a GroupOut: group_size is {size}")


class _Tile(NamedTuple):
    """The fields of ChannelsTiling that decide its UB."""

    block: int
    tile: int
    lanes: int
    spread: int = 1
    step_rows: int = 1
    pitch: int = 0


class _Cut(NamedTuple):
    variant: str
    tile: _Tile
    cores: int
    parts: int
    grain: int


@dataclass
class _Tiler:
    layout: ChannelLayout
    arrays: Arrays
    platform: Platform
    reductions: int
    group_size: int
    side: int

    def __post_init__(self) -> None:
        outer, slabs, rows, width, channels = self.layout
        self.positions = outer * rows
        self.elements = self.positions * slabs * width
        self.padded = slabs * width > channels
        traffic = self.elements * self.arrays.bytes_of("In", "Out")
        self.cores = cores_for(self.platform, self.platform.cores, traffic)
        # The cores for which a CPU cuts the positions. Each part works the values out again.
        self.few_cores = self.cores
        if self.platform.is_host:
            self.few_cores = max(min(self.cores, 8), self.cores // 4)

    def side_for(self, block: int) -> int:
        """The pieces of a group share no block with another's."""
        return self.group_size if block < self.group_size else self.side

    def blocks(self, block: int) -> int:
        side = self.side_for(block)
        return self.layout.slabs * self.layout.width // side * ceil_div(side, block)

    def ahead(self, cut: _Cut) -> int:
        """From an element to its like in the next block, if a CPU gains by fetching that."""
        block, read = cut.tile.block, self.arrays.bytes_of("In")
        if not self.reductions or cut.parts > 1 or cut.variant == "split_channels":
            return 0
        worth = (
            block * self.positions * read <= _FORESEEN_BYTES and self.elements * read > _L3_BYTES
        )
        return block * self.layout.rows if worth else 0

    def streams(self) -> bool:
        """Whether to store past the cache, which a CPU does only in aligned pieces."""
        rows, written = self.layout.rows, self.arrays.of("Out")
        if self.elements * self.arrays.bytes_of("Out") < self.platform.stream_bytes:
            return False
        if not self.platform.is_host or self.layout.width > 1 or rows > _LONG_PLANE:
            return True
        return all(rows * dtype.itemsize % 16 == 0 for dtype in written)

    def by_images(self) -> "tuple[_Tiler, _Cut] | None":
        """Planes so small that a CPU takes a whole image as one row, as if channels were last."""
        outer, channels, rows, width, _ = self.layout
        small = width == 1 and 1 < rows < _LEAST_PLANE and channels * rows <= _MOST_SCALAR_COPIES
        if not (self.platform.is_host and small and outer >= _LEAST_IMAGES) or self.group_size > 1:
            return None
        side = channels * rows
        tiler = replace(self, layout=ChannelLayout(1, 1, outer, side, channels), side=side)
        cut = tiler.columns()
        return (tiler, cut._replace(variant="channels_first")) if cut.tile.block == side else None

    def planes(self) -> _Cut:
        """Channels first."""
        platform, (outer, channels, rows, _, _) = self.platform, self.layout
        width = max(pitch(rows, dtype) for dtype in self.arrays.of("In", "Out"))

        def together(block: int) -> _Tile:
            tile = round_up(block * width, REPEAT)
            return _Tile(block, tile, self._lanes(tile), 8 * pitch(block, FLOAT32), pitch=width)

        def apart(block: int, tile: int = REPEAT) -> _Tile:
            if self.reductions and tile == REPEAT and platform.is_host:  # Passes::Clips
                return _Tile(block, tile, self._lanes(_BATCH_LANES), spread=REPEAT)
            return _Tile(block, tile, self._lanes(tile))

        size = self.group_size
        short = not platform.is_host and rows <= _SHORT and size <= MOST_REPEATS
        if short := short and self._fits(together(size)):
            most = min(platform.tile_elements // rows, MOST_REPEATS)
            most = self._largest(together, most, size)
        else:
            most = _MOST_PLANES if platform.is_host or size > REPEAT else REPEAT
            most = self._largest(apart, most, REPEAT)
        # Whole channels keep a sum on one core, and whole images keep its copies in a row.
        wanted = self.cores if self.reductions else ceil_div(self.cores, max(outer, 1))
        if platform.is_host and self.reductions and size <= most:
            cached = greater(
                size, _CACHED_BYTES // greater(self.positions * self.arrays.bytes_of("In"), 1)
            )
            crumbs = channels * rows <= _SMALL_IMAGE or cached * rows < _LEAST_RUN
            if outer >= _MANY_IMAGES and crumbs:
                wanted = 1
            elif self.reductions == 1 and not self.arrays.of("Out"):  # Nothing is read again.
                wanted = self.few_cores
            else:
                most = lesser(most, cached)
        block = self._block(most, size, ceil_div(wanted, channels // self.side))
        parts = max(1, (self.few_cores if self.reductions else self.cores) // self.blocks(block))
        grain = rows if short or rows <= REPEAT or outer % parts == 0 else REPEAT
        parts = self._parts(parts, grain)
        if short:
            return _Cut("channels_first", together(block), self.cores, parts, grain)
        most = self._largest(lambda tile: apart(block, tile), step_tile(platform), REPEAT)
        run = lesser(rows, ceil_div(greater(self.positions, 1), parts))
        tile = evenly(run, most, REPEAT)  # All of a run's are equal.
        return _Cut("channels_first", apart(block, tile), self.cores, parts, grain)

    def columns(self) -> _Cut:
        """Channels last."""
        platform, (_, _, rows, width, _) = self.platform, self.layout

        def tile_of(block: int, length: int) -> _Tile:
            room = round_up(length, REPEAT)
            spread = (_LEAVES + self.padded) * room
            tile = min(step_tile(platform) // REPEAT * REPEAT, room)
            return _Tile(block, tile, self._lanes(room), spread, length // block)

        cores = self.few_cores
        most = self._largest(lambda n: tile_of(n, n), round_up(width, REPEAT), REPEAT)
        if width <= most:
            variant, block = "channels_last", width
            room = self._largest(lambda n: tile_of(width, n), platform.ub_bytes // 4, REPEAT)
            wanted = min(max(step_tile(platform), _MOST_SCALAR_COPIES), self.elements // cores)
            step_rows = _step_rows(width, min(wanted, room), room, rows)
        else:
            variant, step_rows = "split_channels", 1
            block = self._block(most, self.group_size if self.group_size > 1 else REPEAT)
        blocks = self.blocks(block)
        parts = cores // blocks
        if platform.is_host and self.reductions:
            worth = greater(1, 2 // blocks, self.positions // _LEAST_PART)
            parts = lesser(parts, for_threads(platform, worth))
        parts = self._parts(parts, step_rows)
        return _Cut(variant, tile_of(block, block * step_rows), cores, parts, step_rows)

    def ub_bytes(self, tile: _Tile) -> int:
        arrays, buffers = self.arrays, self.platform.buffers
        clips = self.layout.width == 1 and not tile.pitch and tile.spread > 1
        slots = _PASS_VALUES + arrays.narrow("In") + self.padded + 2 * clips
        elements = room_bytes(buffers * arrays.bytes_of("In", "Out") + 4 * slots, tile.tile)
        values = self._value_bytes(tile.block, _OF_CHANNELS)
        values += room_bytes(buffers * arrays.bytes_of("ChannelInOut"), tile.block)
        if arrays.of(*_OF_GROUPS):
            values += self._value_bytes(ceil_div(tile.block, self.group_size), _OF_GROUPS)
        if self.group_size > 1:
            values += room_bytes(4 * (_LEAVES + 2), tile.block)
        floats = float_bytes(tile.spread, 2 * REPEAT * bool(self.reductions))
        return elements + values + floats + totals_bytes(tile.lanes)

    def _value_bytes(self, count: int, roles: tuple[str, ...]) -> int:
        moved = self.platform.buffers * self.arrays.bytes_of(*roles)
        return room_bytes(moved + 4 * (_VALUES + self.arrays.narrow(*roles)), count)

    def _block(self, most: int, unit: int, multiple: int = 1) -> int:
        """Even blocks of whole units, that many to a side; or else even pieces of a unit."""
        if unit > most:
            return evenly(unit, most)
        units = ceil_div(self.side, unit)
        return unit * ceil_div(units, round_up(ceil_div(units, most // unit), multiple))

    def _fits(self, tile: _Tile) -> bool:
        return self.ub_bytes(tile) <= self.platform.ub_bytes

    def _largest(self, tile_of: Callable[[int], _Tile], most: int, step: int = 1) -> int:
        return largest_fit(self.platform.ub_bytes, lambda n: self.ub_bytes(tile_of(n)), most, step)

    def _lanes(self, count: int) -> int:
        """Two sums may share a pass."""
        return count * min(self.reductions, 2) or 1

    def _parts(self, wanted: int, grain: int) -> int:
        return greater(1, lesser(wanted, ceil_div(self.positions, grain)))


def _step_rows(width: int, wanted: int, room: int, rows: int) -> int:
    """The rows that are taken as one, to fill `wanted` elements."""
    aligned = 8 // math.gcd(width, 8)  # This many rows fill whole blocks of float.
    if aligned * width > _MOST_SCALAR_COPIES and aligned > 1:
        count = min(wanted, _MOST_SCALAR_COPIES) // width
    else:
        if math.lcm(width, REPEAT) <= wanted:  # Then no tile is short.
            aligned = REPEAT // math.gcd(width, REPEAT)
        count = max(wanted // width // aligned, 1) * aligned
    return greater(1, lesser(count, room // width, rows))

import math

from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import (
    MOST_REPEATS,
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    pitch,
    round_up,
    split_flat,
    step_tile,
    tile_bytes,
)

_SOURCE = KernelSource(__file__)
_MOST_SHORT_PLANE = 512  # A tile then holds 16 or more, and a repeat stride reaches the next.
_STEPPED_PLANES = 32  # In a tile, which stays in L1.
_MOST_SCALAR_COPIES = 1024  # The scalar pipe repeats parameters until they fill whole blocks.


class Tiler:
    """Every format is [outer, groups, rows, width], with channel = group * width + column."""

    def __init__(
        self, x: TensorDesc, channels: int, format: str, platform: Platform, epsilon: float
    ) -> None:
        self.x, self.channels, self.platform, self.epsilon = x, channels, platform, epsilon
        if format == "NC1HWC0":
            self.outer, self.groups, self.width = x.shape[0], x.shape[1], x.shape[4]
        elif format.endswith("C") or math.prod(x.shape[2:]) == 1:
            self.outer, self.groups, self.width = 1, 1, channels
        else:
            self.outer, self.groups, self.width = x.shape[0], channels, 1
        self.rows = x.size and x.size // (self.outer * self.groups * self.width)

    def plan(self) -> Plan:
        if self.x.size == 0:
            return Plan("empty")
        if self.width > 1:
            return self.channels_last()
        short = self.stepped_planes if self.platform.is_host else self.short_planes
        return short() or self.channels_first()

    def channels_first(self) -> Plan:
        span = min(self.channels, REPEAT)

        def ub_bytes(tile: int) -> int:
            return self._ub_bytes(tile, span)

        traffic = 2 * self.x.nbytes
        cores, tile = split_flat(self.platform, self.x.size, traffic, ub_bytes, steps=True)
        return self._plan("channels_first", "channels_first", cores, ub_bytes(tile), tile, span)

    def stepped_planes(self) -> Plan | None:
        platform, dtype = self.platform, self.x.dtype
        span, planes = min(self.channels, 4 * REPEAT), _STEPPED_PLANES
        tile = (planes - 1) * pitch(self.rows, dtype) + REPEAT
        step = tile_bytes(dtype, REPEAT, platform.buffers) + float_bytes(REPEAT)
        needed = step + tile * dtype.itemsize + _parameter_bytes(span)
        if self.rows >= REPEAT or needed > platform.ub_bytes:
            return None
        cores = cores_for(platform, self.outer * self.groups, 2 * self.x.nbytes)
        return self._plan("channels_first", "stepped_planes", cores, needed, tile, span, planes)

    def short_planes(self) -> Plan | None:
        """A tile is the planes of `span` channels."""
        platform, width = self.platform, pitch(self.rows, self.x.dtype)

        def ub_bytes(span: int) -> int:
            return self._ub_bytes(span * width, span) + 4 * 32 * round_up(span, 8)

        if self.rows > _MOST_SHORT_PLANE or ub_bytes(1) > platform.ub_bytes:
            return None
        planes = self.outer * self.groups
        cores = cores_for(platform, planes, 2 * self.x.nbytes)
        most = min(platform.tile_elements // self.rows, planes // cores, self.groups, MOST_REPEATS)
        span = largest_fit(platform.ub_bytes, ub_bytes, most)
        span = ceil_div(self.groups, ceil_div(self.groups, span))
        return self._plan(
            "channels_first", "short_planes", cores, ub_bytes(span), span * width, span
        )

    def channels_last(self) -> Plan:
        platform, size, width = self.platform, self.x.size, self.width
        most = min(step_tile(platform), round_up(size, REPEAT))
        tile = largest_fit(platform.ub_bytes, lambda n: self._ub_bytes(n, n), most, REPEAT)
        room = largest_fit(platform.ub_bytes, lambda n: self._ub_bytes(tile, n), 8192, REPEAT)
        cores = cores_for(platform, platform.cores, 2 * self.x.nbytes)
        if platform.is_host:  # Each core works the parameters out again.
            cores = max(min(cores, 8), cores // 4)
        wanted = min(max(tile, _MOST_SCALAR_COPIES), size // cores)
        step_rows = _step_rows(width, wanted, room, self.rows)
        span = min(step_rows * width, room)
        steps = self.outer * self.groups * ceil_div(width, span) * ceil_div(self.rows, step_rows)
        variant = "channels_last" if width <= span else "split_channels"
        needed = self._ub_bytes(tile, span)
        return self._plan(
            variant, "channels_last", min(cores, steps), needed, tile, span, step_rows
        )

    def _ub_bytes(self, tile: int, span: int) -> int:
        return 2 * tile_bytes(self.x.dtype, tile, self.platform.buffers) + _parameter_bytes(span)

    def _plan(
        self,
        variant: str,
        entry: str,
        cores: int,
        ub_bytes: int,
        tile: int,
        span: int,
        step_rows: int = 1,
    ) -> Plan:
        tiling = {
            "outer": self.outer,
            "groups": self.groups,
            "rows": self.rows,
            "width": self.width,
            "channels": self.channels,
            "span": span,
            "step_rows": step_rows,
            "tile": tile,
            "buffers": self.platform.buffers,
            "epsilon": self.epsilon,
            "stream": self.x.nbytes >= self.platform.stream_bytes,
        }
        launch = _SOURCE.launch(
            f"bn_infer_{entry}", (self.x.dtype,), tiling, cores=cores, ub_bytes=ub_bytes
        )
        return Plan(variant, (launch,))


def _parameter_bytes(span: int) -> int:
    return 5 * float_bytes(round_up(span, REPEAT)) + float_bytes(1)


def _step_rows(width: int, wanted: int, room: int, rows: int) -> int:
    """The rows that are taken as one, with the parameters repeated, to fill `wanted` elements."""
    aligned = 8 // math.gcd(width, 8)  # This many rows fill whole blocks of float.
    if aligned * width > _MOST_SCALAR_COPIES and aligned > 1:
        count = min(wanted, _MOST_SCALAR_COPIES) // width
    else:
        if math.lcm(width, REPEAT) <= wanted:  # Then no tile is short.
            aligned = REPEAT // math.gcd(width, REPEAT)
        count = max(wanted // width // aligned, 1) * aligned
    return max(1, min(count, room // width, rows))

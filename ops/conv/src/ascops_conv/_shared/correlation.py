"""The plan around correlation.h, for a convolution or its input gradient."""

from dataclasses import dataclass, replace
from math import gcd, prod
from typing import Any, NamedTuple, Self

from ascops import FLOAT32, DType, Launch, Plan, Platform, TensorDesc, TilingError
from ascops.drivers import WindowAxis
from ascops.tiling import ceil_div
from ascops_conv._depthwise import tiling as depthwise
from ascops_conv._shared.blocking import Walk, blocking
from ascops_conv._shared.convolution import MOST_SIZE, Convolution
from ascops_conv._shared.relaying import MOST_COPY_BYTES, convert, source_in, transpose

VARIANTS = ("empty", "direct", "transposed", *depthwise.VARIANTS.values())
_MOST_PITCH = (1 << 31) - 1


class Pitches(NamedTuple):
    """The elements from one to the next. The axes' numbers are in window.h."""

    row: int
    column: int
    channel: int
    group: int
    item: int
    """An image, or a filter of the weights."""

    @classmethod
    def of(cls, last: bool, groups: int, channels: int, height: int, width: int) -> Self:
        """Of images with so many channels in a group."""
        image = groups * channels * height * width
        if last:
            return cls(width * groups * channels, groups * channels, 1, channels, image)
        return cls(width, 1, height * width, channels * height * width, image)


@dataclass(frozen=True)
class Direction:
    """What tells the two operators apart."""

    entry: str
    """And its folder."""
    input: str
    """The name of the tensor that is correlated."""
    backward: bool

    def plan(self, c: Convolution, dtype: DType, has_bias: bool, platform: Platform) -> Plan:
        arguments = c, dtype, has_bias, platform
        return depthwise.convolve(*arguments, self.backward) or self.on_the_cube(*arguments)

    def on_the_cube(
        self,
        c: Convolution,
        dtype: DType,
        has_bias: bool,
        platform: Platform,
        y_planes: bool = False,
    ) -> Plan:
        """With `y_planes`, which is for `host` alone, y is NCHW whatever the input is."""
        if c.batch == 0:
            return Plan("empty")
        if c.height.size == c.height.outputs == c.width.size == c.width.outputs == 1:
            c = replace(c, channels_last=True)  # It is both, and so a product takes many images.
        if c.channels_last or can_turn(platform):
            call = _Call(self, dtype, has_bias, platform)
            launch = call.correlate(c, c.channels_last and not y_planes)
            if platform.is_host or call.is_aligned:
                return call.plan("direct", [launch])
        call = _Call(self, dtype, has_bias, platform)
        return call.plan("transposed", call.through_copies(c))


FORWARD = Direction("conv2d_v2", "x", backward=False)
BACKWARD = Direction("conv3d_backprop_input_v2", "out_backprop", backward=True)


class _Call:
    def __init__(self, to: Direction, dtype: DType, has_bias: bool, platform: Platform) -> None:
        self.to, self.dtype, self.has_bias, self.platform = to, dtype, has_bias, platform
        self.turns = can_turn(platform)
        self.first: dict[str, Launch] = {}
        """For each input that the cube takes in another form, the launch that makes that."""
        self.scratch: dict[str, TensorDesc] = {}
        self.is_aligned = True
        """Whether each tile that is stored by columns starts on 32 bytes, as the 950 needs."""

    def plan(self, variant: str, launches: list[Launch]) -> Plan:
        return Plan(variant, (*self.first.values(), *launches), scratch=self.scratch)

    def through_copies(self, c: Convolution) -> list[Launch]:
        """NCHW by way of NHWC, a few images at a time."""
        x = c.channels, c.height.size * c.width.size
        y = c.filters, c.height.outputs * c.width.outputs
        x, y = (y, x) if self.to.backward else (x, y)
        most = MOST_COPY_BYTES // ((prod(x) + prod(y)) * self.dtype.itemsize)
        most = max(1, min(c.batch, most))
        self.scratch["x_last"] = TensorDesc((most, *x[::-1]), self.dtype)
        self.scratch["y_last"] = TensorDesc((most, *y[::-1]), self.dtype)
        launches = []
        for at in range(0, c.batch, most):
            images = min(most, c.batch - at)
            into = transpose((images, *x), self.dtype, self.platform, (at * prod(x), 0))
            product = self.correlate(replace(c, batch=images, channels_last=True), y_last=True)
            back = transpose((images, y[1], y[0]), self.dtype, self.platform, (0, at * prod(y)))
            launches += [
                into.bind(source=self.to.input, target="x_last"),
                product.bind(**{self.to.input: "x_last"}, y="y_last"),
                back.bind(source="y_last", target="y"),
            ]
        return launches

    def correlate(self, c: Convolution, y_last: bool) -> Launch:
        c = with_long_rows(c, c.batch if y_last else 1)
        h, w, backward = c.height, c.width, self.to.backward
        ends = [(c.group_channels, h.size, w.size), (c.group_filters, h.outputs, w.outputs)]
        (channels, *x_size), (filters, *y_size) = ends[::-1] if backward else ends
        x = Pitches.of(c.channels_last, c.groups, channels, *x_size)
        y = Pitches.of(y_last, c.groups, filters, *y_size)
        if max(x.channel, y.channel, y.column * w.stride) > _MOST_PITCH:
            raise TilingError(
                f"an NCHW plane, or a stride's channels in NHWC, must have under 2^31 elements: "
                f"the image is {h.size:,} by {w.size:,}, with {c.channels:,} channels"
            )
        walks = [_walk(h, backward), _walk(w, backward)]
        weights = _weight_pitches(c, backward)

        folded_axis, planes = -1 if backward else self._folded_axis(c), 1
        if folded_axis == 0:
            planes, channels = channels, h.kernel
            x = x._replace(channel=h.dilation * x.row)
            weights = weights._replace(row=weights.channel, channel=weights.row)
            walks[0] = walks[0]._replace(taps=planes, most_tile=1)
        elif folded_axis == 1:
            channels *= w.kernel
            walks[1] = walks[1]._replace(taps=1, most_tile=16)  # So that borders have tall tiles.
        walks[1] = walks[1]._replace(skips=x.channel == 1)

        taps = h.kernel * w.kernel
        adjacent = self.turns and folded_axis < 0 and weights.column == 1 and taps > 1
        counts = c.batch, c.groups, channels, filters
        b = blocking(
            walks[0], walks[1], counts, taps * adjacent, self.dtype, self.has_bias, self.platform
        )
        if not b.staged_taps:
            weights = self._loadable(c, weights, channels, w.kernel if folded_axis == 1 else 1)
        if not (y_last or self.platform.is_host):
            steps = y.row, b.tile[1], 1 if backward and w.stride > 1 else 0
            self.is_aligned = gcd(*steps) * self.dtype.itemsize % 32 == 0
        fields: dict[str, Any] = {
            **b.buffers._asdict(),
            **c.window_fields,
            "x_pitch": x,
            "y_pitch": y,
            "weight_pitch": weights,
            "images": c.batch,
            "groups": c.groups,
            "channels": channels,
            "filters": filters,
            "x_size": x_size,
            "y_size": y_size,
            "tile": b.tile,
            "chunk_taps": b.chunk_taps,
            "chunk_channels": b.chunk_channels,
            "block_filters": b.block_filters,
            "run": b.run,
            "staged_taps": b.staged_taps,
            "folded_axis": folded_axis,
            "planes": planes,
        }
        launch = source_in(self.to.entry).launch(
            self.to.entry, (self.dtype,), fields, cores=b.cores, cube=b.buffers.needs(self.dtype)
        )
        if self.has_bias and self.dtype != FLOAT32:  # The 910B's bias table takes no bfloat16.
            (widen,) = convert(c.groups * filters, self.dtype, FLOAT32, self.platform).launches
            self._relay("bias", widen, TensorDesc((c.groups * filters,), FLOAT32))
        for name in self.first:
            launch = launch.bind(**{name: f"relaid_{name}"})
        return launch

    def _relay(self, name: str, launch: Launch, result: TensorDesc) -> None:
        self.first[name] = launch.bind(source=name, target=f"relaid_{name}")
        self.scratch[f"relaid_{name}"] = result

    def _folded_axis(self, c: Convolution) -> int:
        """The axis whose taps fill the strips better than the channels do, or -1."""
        strip, channels = 32 // self.dtype.itemsize, c.group_channels
        if c.channels_last:
            able, taps = c.groups == 1 and c.width.dilation == 1, c.width.kernel
            strips = ceil_div(taps * channels, strip)
        else:
            able, taps = channels * c.height.size <= MOST_SIZE, c.height.kernel
            able &= c.height.dilation * c.width.size <= _MOST_PITCH
            strips = ceil_div(taps, strip) * channels
        return int(c.channels_last) if able and channels < strip and strips < taps else -1

    def _loadable(self, c: Convolution, weights: Pitches, channels: int, columns: int) -> Pitches:
        """Has the weights transposed, unless a tap's are a matrix that the cube can load.

        The `channels` are those of so many `columns` of taps, one after another.
        """
        step = weights.channel
        if columns > 1 and weights.column * columns != channels * step:
            channels //= columns  # They will follow each other once they are innermost.
        elif step == 1 or (weights.item == 1 and self.turns):
            return weights
        if channels == 1:
            return weights._replace(channel=1)
        size = c.filters * c.group_channels * c.height.kernel * c.width.kernel
        shape = size // (channels * step), channels, step
        turned = TensorDesc((size,), self.dtype)
        self._relay("filter", transpose(shape, self.dtype, self.platform), turned)
        moved = Pitches(*(each * channels if each < step else each for each in weights))
        return moved._replace(channel=1)


def can_turn(platform: Platform) -> bool:
    """Whether its cube can load and store a matrix by columns. The 910B's cannot."""
    return platform.arch != 2201


def with_long_rows(c: Convolution, images: int) -> Convolution:
    """The same work, with one column laid on its side.

    If the outputs read their own pixels alone, the rows of so many images are joined.
    """
    h, w, one = c.height, c.width, WindowAxis(1, 1, 1, 1, 0, 0, 1)
    pixels = images * h.size * w.size
    if pixels <= MOST_SIZE and all(
        a.kernel == a.stride == 1 and a.before == a.after == 0 for a in (h, w)
    ):
        long = WindowAxis(pixels, 1, 1, 1, 0, 0, pixels)
        return replace(c, batch=c.batch // images, height=one, width=long)
    return replace(c, height=one, width=h) if w == one else c


def _walk(axis: WindowAxis, backward: bool) -> Walk:
    if not backward:
        return Walk(axis.outputs, axis.kernel, axis.stride, axis.dilation)
    common = gcd(axis.stride, axis.dilation)
    taps = ceil_div(axis.kernel, axis.stride // common)
    return Walk(ceil_div(axis.size, axis.stride), taps, 1, axis.dilation // common)


def _weight_pitches(c: Convolution, backward: bool) -> Pitches:
    filter, channel, tap = c.filter_strides
    row, group = c.width.kernel * tap, c.group_filters * filter
    if backward:
        filter, channel = channel, filter
    return Pitches(row, tap, channel, group, filter)

"""One 2-D convolution's geometry, which its three operators check alike and their tilings take."""

from dataclasses import dataclass
from typing import Any, Self

from ascops import ArgumentError, Attr, Shape, ShapeError, TensorDesc
from ascops.drivers import WindowAxis
from ascops.shapes import UNKNOWN, merge, with_rank

# The cube's img2col takes no more.
MOST_STRIDE, MOST_DILATION, MOST_PAD, MOST_KERNEL = 63, 255, 255, 511
MOST_SIZE = 1 << 29
"""Of any axis: coordinates then fit 32 bits, with room for a deformable tap's shift."""

FULL_PRECISION = Attr("enable_hf32", bool, default=False, choices=(False,))
GRADIENT_ATTRS = (
    Attr("strides", tuple, length=5, minimum=1),
    Attr("pads", tuple, length=6, minimum=0),
    Attr("dilations", tuple, length=5, minimum=1, default=(1, 1, 1, 1, 1)),
    Attr("groups", int, default=1, minimum=1),
    Attr("data_format", str, default="NDHWC", choices=("NDHWC", "NCDHW")),
    FULL_PRECISION,
    Attr("filter_format", str, default="AUTO", choices=("AUTO", "NCDHW", "NDHWC", "DHWCN")),
)

USUAL_FILTERS = {"NCHW": "NCHW", "NHWC": "HWCN", "NCDHW": "NCDHW", "NDHWC": "DHWCN"}


@dataclass(frozen=True)
class Convolution:
    """y = x * filter, whichever of the three is wanted. Only `batch` may be 0."""

    batch: int
    channels: int
    """Of x, in all groups."""
    filters: int
    """The channels of y, in all groups."""
    groups: int
    height: WindowAxis
    width: WindowAxis
    channels_last: bool
    """Of x and y."""
    filter_format: str
    """NCHW, NHWC or HWCN, where N counts the filters and C the channels of one group."""

    @property
    def group_channels(self) -> int:
        return self.channels // self.groups

    @property
    def group_filters(self) -> int:
        return self.filters // self.groups

    @property
    def window_fields(self) -> dict[str, Shape]:
        """Those that the tiling structs of all the cube's kernels have."""
        h, w = self.height, self.width
        return {
            "taps": (h.kernel, w.kernel),
            "stride": (h.stride, w.stride),
            "dilation": (h.dilation, w.dilation),
            "before": (h.before, w.before),
        }

    @property
    def filter_strides(self) -> tuple[int, int, int]:
        """In elements: to the next filter, the next channel, and the next tap kh * kW + kw."""
        taps = self.height.kernel * self.width.kernel
        if self.filter_format == "HWCN":
            return 1, self.filters, self.group_channels * self.filters
        if self.filter_format == "NHWC":
            return taps * self.group_channels, 1, self.group_channels
        return taps * self.group_channels, taps, 1


@dataclass(frozen=True)
class Window:
    """The attributes, for tensors of rank 4 or of rank 5 and depth 1. Pairs are for H and W."""

    stride: Shape
    dilation: Shape
    pads: Shape
    pad_mode: str
    groups: int
    data_format: str
    filter_format: str

    @classmethod
    def of(cls, *, pads: Shape, data_format: str, filter_format: str, **attrs: Any) -> Self:
        if max(pads) > MOST_PAD or any(pads[:-4]):
            depth = ", and 0 on D, since only a depth of 1 is supported" if pads[:-4] else ""
            raise ArgumentError(f"pads must be at most {MOST_PAD}{depth}: pads is {pads}")
        return cls(
            steps_of("strides", attrs["strides"], data_format, MOST_STRIDE),
            steps_of("dilations", attrs["dilations"], data_format, MOST_DILATION),
            pads[-4:],
            attrs.get("pad_mode", "SPECIFIC"),
            attrs["groups"],
            data_format,
            USUAL_FILTERS[data_format] if filter_format == "AUTO" else filter_format,
        )

    def convolution(self, x: Shape, filter: Shape, names: tuple[str, str]) -> Convolution:
        """Sizes may be unknown. `names` are those of the two arguments that gave the shapes."""
        batch, channels, *image = _sizes(names[0], x, self.data_format)
        filters, each, *kernel = _sizes(names[1], filter, self.filter_format)
        if filters != UNKNOWN and (filters == 0 or filters % self.groups):
            raise ShapeError(
                f"{names[1]} must have 1 or more filters, a multiple of groups: {names[1]} is "
                f"{filter} as {self.filter_format}, groups is {self.groups}"
            )
        if UNKNOWN not in (channels, each) and channels != each * self.groups:
            raise ShapeError(
                f"{names[0]} must have groups times the channels of {names[1]}: {names[0]} is {x} "
                f"as {self.data_format}, {names[1]} is {filter} as {self.filter_format}, "
                f"groups is {self.groups}"
            )
        if kernel[0] > MOST_KERNEL or kernel[1] > MOST_KERNEL:
            raise ShapeError(
                f"{names[1]} must be at most {MOST_KERNEL} high and wide: "
                f"{names[1]} is {filter} as {self.filter_format}"
            )
        height, width = (self._axis(i, image[i], kernel[i], names[0]) for i in range(2))
        last, flat = self.data_format[-1] == "C", self.filter_format.replace("D", "")
        return Convolution(batch, channels, filters, self.groups, height, width, last, flat)

    def output(self, convolution: Convolution) -> Shape:
        """The shape of y."""
        c = convolution
        return laid(self.data_format, c.batch, c.filters, c.height.outputs, c.width.outputs)

    def check_gradient(self, convolution: Convolution, out_backprop: Shape) -> None:
        _sizes("out_backprop", out_backprop, self.data_format)
        if merge(wanted := self.output(convolution), out_backprop) is None:
            raise ShapeError(
                f"out_backprop must have the shape of the convolution's result, {wanted}: "
                f"out_backprop is {out_backprop}"
            )

    def _axis(self, axis: int, size: int, kernel: int, name: str) -> WindowAxis:
        stride, dilation = self.stride[axis], self.dilation[axis]
        before, after = self.pads[2 * axis : 2 * axis + 2]
        if UNKNOWN in (size, kernel):
            return WindowAxis(size, kernel, stride, dilation, before, after, UNKNOWN)
        reach, side = dilation * (kernel - 1) + 1, ("height", "width")[axis]
        if self.pad_mode == "VALID":
            before = after = 0
        elif self.pad_mode != "SPECIFIC":
            total = max(0, (size - 1) // stride * stride + reach - size)
            if total > 2 * MOST_PAD:
                raise ArgumentError(
                    f"pad_mode must need pads of at most {MOST_PAD}: {self.pad_mode} needs "
                    f"{total} in all along the {side}"
                )
            before = (total + (self.pad_mode == "SAME_LOWER")) // 2
            after = total - before
        if (padded := before + size + after) < reach:
            raise ShapeError(
                f"{name}'s {side} with padding must be at least the dilated kernel's {reach}: "
                f"it is {size}, and {padded} with padding"
            )
        return WindowAxis(
            size, kernel, stride, dilation, before, after, (padded - reach) // stride + 1
        )


def laid(order: str, n: int, c: int, h: int, w: int) -> Shape:
    """In that order, with a depth of 1 if it has one."""
    sizes = {"N": n, "C": c, "D": 1, "H": h, "W": w}
    return tuple(sizes[axis] for axis in order)


def check_bias(bias: Shape | None, channels: int) -> None:
    if bias is not None and merge(bias, (channels,)) is None:
        raise ShapeError(
            f"bias must have one element for each of the result's {channels} channels: "
            f"bias is {bias}"
        )


def given_shape(name: str, sizes: TensorDesc) -> Shape:
    """What a tensor of five sizes says."""
    if merge(sizes.shape, (5,)) is None:
        raise ShapeError(f"{name} must hold 5 sizes: its shape is {sizes.shape}")
    if sizes.values is not None and min(sizes.values) < 0:
        raise ShapeError(f"{name} must hold sizes of 0 or more: {name} is {sizes.values}")
    return sizes.values or (UNKNOWN,) * 5


def _sizes(name: str, shape: Shape, order: str) -> Shape:
    """N, C, H and W."""
    sizes = dict(zip(order, with_rank(name, shape, len(order)), strict=True))
    if sizes.get("D", 1) not in (1, UNKNOWN):
        raise ShapeError(f"only a depth of 1 is supported: {name} is {shape} as {order}")
    if any(size > MOST_SIZE or (size == 0 and axis != "N") for axis, size in sizes.items()):
        raise ShapeError(
            f"{name} must have 1 to 2^29 on each axis, or 0 on N: {name} is {shape} as {order}"
        )
    return tuple(sizes[axis] for axis in "NCHW")


def steps_of(name: str, steps: Shape, order: str, most: int) -> Shape:
    """Those on H and W."""
    n, c, h, w = (steps[order.index(axis)] for axis in "NCHW")
    if n != 1 or c != 1 or max(h, w) > most:
        raise ArgumentError(
            f"{name} must be 1 on N and C and at most {'2^29' if most == MOST_SIZE else most} on H "
            f"and W, in the order of data_format, {order}: {name} is {steps}"
        )
    return h, w

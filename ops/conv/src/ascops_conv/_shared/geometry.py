"""The attributes and shape rules that the deformable operators share."""

from dataclasses import dataclass
from typing import Any, Self

from ascops import ArgumentError, Attr, Shape, ShapeError
from ascops.shapes import UNKNOWN, merge, with_rank
from ascops_conv._shared.convolution import MOST_SIZE, steps_of

ATTRS = (
    Attr("strides", tuple, length=4, minimum=1),
    Attr("pads", tuple, length=4, minimum=0),
    Attr("ksize", tuple, length=2, minimum=1),
    Attr("dilations", tuple, length=4, minimum=1, default=(1, 1, 1, 1)),
    Attr("data_format", str, default="NHWC", choices=("NHWC", "NCHW")),
    Attr("deformable_groups", int, default=1, minimum=1),
    Attr("modulated", bool, default=True, choices=(True,)),
)


@dataclass(frozen=True)
class Geometry:
    """How the window moves. Each pair is for the height and the width."""

    kernel: Shape
    stride: Shape
    dilation: Shape
    before: Shape
    after: Shape
    groups: int

    @classmethod
    def of(cls, *, ksize: Shape, pads: Shape, data_format: str, **attrs: Any) -> Self:
        """From the attributes."""
        stride, dilation = (
            steps_of(name, attrs[name], data_format, MOST_SIZE) for name in ("strides", "dilations")
        )
        return cls(ksize, stride, dilation, pads[::2], pads[1::2], attrs["deformable_groups"])

    @property
    def taps(self) -> int:
        """The samples of one output pixel that have offsets of their own."""
        return self.groups * self.kernel[0] * self.kernel[1]

    def outputs(self, tensor: str, axis: int, size: int) -> int:
        """How many windows fit along the height (0) or the width (1) of `tensor`."""
        if size == UNKNOWN:
            return UNKNOWN
        reach = self.dilation[axis] * (self.kernel[axis] - 1) + 1
        padded = self.before[axis] + size + self.after[axis]
        if size == 0 or not reach <= padded <= MOST_SIZE:
            raise ShapeError(
                f"{tensor}'s {('height', 'width')[axis]} must be 1 or more, and with padding from "
                f"the dilated kernel's {reach} to 2^29: it is {size}, and {padded} with padding"
            )
        return (padded - reach) // self.stride[axis] + 1

    def shapes(self, x: Shape, offsets: Shape) -> tuple[Shape, Shape, Shape]:
        """All that is known of x, offsets and y."""
        x, offsets = with_rank("x", x, 4), with_rank("offsets", offsets, 4)
        channels = x[3]
        if channels != UNKNOWN and (not 0 < channels <= MOST_SIZE or channels % self.groups):
            raise ShapeError(
                f"x must be NHWC with 1 to 2^29 channels, a multiple of deformable_groups: "
                f"x is {x}, deformable_groups is {self.groups}"
            )
        if self.taps > MOST_SIZE:
            raise ArgumentError(
                f"deformable_groups * kH * kW must be at most 2^29: it is {self.taps}"
            )
        wanted = (x[0], self.outputs("x", 0, x[1]), self.outputs("x", 1, x[2]), 3 * self.taps)
        known = merge(wanted, offsets)
        if known is None or 0 in known[1:]:
            raise ShapeError(
                f"offsets must be [N, Ho, Wo, 3 * deformable_groups * kH * kW], here {wanted}: "
                f"offsets is {offsets}, x is {x}"
            )
        sizes = (
            UNKNOWN if size == UNKNOWN else size * k
            for size, k in zip(known[1:3], self.kernel, strict=True)
        )
        return (known[0], *x[1:]), known, (known[0], *sizes, channels)

"""The attributes and shape rules that the deformable operators share."""

from dataclasses import dataclass
from typing import Any, Self

from ascops import ArgumentError, Attr, Shape, ShapeError
from ascops.shapes import UNKNOWN, merge, with_rank

MAX_SIZE = 1 << 29
"""Of an axis, padding included: coordinates then fit 32 bits, with room for any shift."""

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
class Axis:
    """How the window moves along the height or the width."""

    name: str
    kernel: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def reach(self) -> int:
        return self.dilation * (self.kernel - 1) + 1

    def outputs(self, tensor: str, size: int) -> int:
        """How many windows fit along this axis of `tensor`."""
        if size == UNKNOWN:
            return UNKNOWN
        padded = self.before + size + self.after
        if size == 0 or not self.reach <= padded <= MAX_SIZE:
            raise ShapeError(
                f"{tensor}'s {self.name} must be 1 or more, and with padding from the dilated "
                f"kernel's {self.reach} to 2^29: it is {size}, and {padded} with padding"
            )
        return (padded - self.reach) // self.stride + 1


@dataclass(frozen=True)
class Geometry:
    rows: Axis
    columns: Axis
    groups: int

    @classmethod
    def of(
        cls,
        *,
        strides: Shape,
        pads: Shape,
        ksize: Shape,
        dilations: Shape,
        data_format: str,
        deformable_groups: int,
        **_: Any,
    ) -> Self:
        """From the attributes."""
        h, w = data_format.index("H"), data_format.index("W")
        for name, steps in (("strides", strides), ("dilations", dilations)):
            if steps[0] != 1 or steps[data_format.index("C")] != 1 or max(steps) > MAX_SIZE:
                raise ArgumentError(
                    f"{name} must be 1 on N and C and at most 2^29 on H and W, in the order of "
                    f"data_format, {data_format}: {name} is {steps}"
                )
        return cls(
            Axis("height", ksize[0], strides[h], dilations[h], *pads[:2]),
            Axis("width", ksize[1], strides[w], dilations[w], *pads[2:]),
            deformable_groups,
        )

    @property
    def taps(self) -> int:
        """The samples of one output pixel that have offsets of their own."""
        return self.groups * self.rows.kernel * self.columns.kernel

    def shapes(self, x: Shape, offsets: Shape) -> tuple[Shape, Shape, Shape]:
        """All that is known of x, offsets and y."""
        x, offsets = with_rank("x", x, 4), with_rank("offsets", offsets, 4)
        channels = x[3]
        if channels != UNKNOWN and (not 0 < channels <= MAX_SIZE or channels % self.groups):
            raise ShapeError(
                f"x must be NHWC with 1 to 2^29 channels, a multiple of deformable_groups: "
                f"x is {x}, deformable_groups is {self.groups}"
            )
        if self.taps > MAX_SIZE:
            raise ArgumentError(
                f"deformable_groups * kH * kW must be at most 2^29: it is {self.taps}"
            )
        wanted = (
            x[0],
            self.rows.outputs("x", x[1]),
            self.columns.outputs("x", x[2]),
            3 * self.taps,
        )
        known = merge(wanted, offsets)
        if known is None or 0 in known[1:]:
            raise ShapeError(
                f"offsets must be [N, Ho, Wo, 3 * deformable_groups * kH * kW], here {wanted}: "
                f"offsets is {offsets}, x is {x}"
            )
        images, height, width, _ = known
        y = (images, _times(height, self.rows.kernel), _times(width, self.columns.kernel), channels)
        return (images, *x[1:]), known, y


def _times(size: int, factor: int) -> int:
    return UNKNOWN if size == UNKNOWN else size * factor

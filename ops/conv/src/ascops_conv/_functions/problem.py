"""The arguments of `deform_conv2d`, checked. They may be NumPy's arrays or PyTorch's tensors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ascops import ArgumentError, Attr, DTypeError, Shape, ShapeError
from ascops.front import is_integer
from ascops.shapes import with_rank
from ascops_conv._shared.convolution import MOST_SIZE
from ascops_conv._shared.geometry import Geometry

Pair = int | tuple[int, int]

REQUIRED = ("input", "offset", "weight")


@dataclass(frozen=True)
class Problem:
    geometry: Geometry
    weight_groups: int
    shape: Shape
    """Of the result."""

    @classmethod
    def of(cls, tensors: Mapping[str, Any], stride: Any, padding: Any, dilation: Any) -> Self:
        """From the tensors that are present, by name."""
        steps = _pair("stride", stride, 1), _pair("dilation", dilation, 1)
        pads = _pair("padding", padding, 0)
        shapes = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
        input, offset, weight = (with_rank(name, shapes[name], 4) for name in REQUIRED)
        (images, channels, height, width), (filters, filter_channels) = input, weight[:2]
        if 0 in weight[1:] or channels == 0 or channels % filter_channels:
            raise ShapeError(
                f"weight must be [O, C / groups, kH, kW], with only O allowed to be 0: "
                f"weight is {weight}, input is {input}"
            )
        weight_groups = channels // filter_channels
        if filters % weight_groups:
            raise ShapeError(
                f"weight's filters must be a multiple of its {weight_groups} groups: "
                f"weight is {weight}, input is {input}"
            )

        window = weight[2] * weight[3]
        groups = offset[1] // (2 * window)
        if groups == 0 or channels % groups:
            raise ShapeError(
                f"offset must have 2 * kH * kW = {2 * window} channels for each offset group, and "
                f"the groups must divide input's {channels} channels: offset is {offset}"
            )
        geometry = Geometry(weight[2:], *steps, pads, pads, groups)
        outputs = geometry.outputs("input", 0, height), geometry.outputs("input", 1, width)
        for name, rule, wanted in (
            (
                "offset",
                "N, 2 * offset groups * kH * kW, Ho, Wo",
                (images, 2 * geometry.taps, *outputs),
            ),
            ("mask", "N, offset groups * kH * kW, Ho, Wo", (images, geometry.taps, *outputs)),
            ("bias", "O", (filters,)),
        ):
            if shapes.get(name, wanted) != wanted:
                raise ShapeError(
                    f"{name} must be [{rule}], here {wanted}: {name} is {shapes[name]}"
                )
        return cls(geometry, weight_groups, (images, filters, *outputs))


def present(**tensors: Any) -> dict[str, Any]:
    return {name: each for name, each in tensors.items() if each is not None or name in REQUIRED}


def common_dtype(dtypes: Mapping[str, Any]) -> Any:
    common = dtypes["input"]
    for name, dtype in dtypes.items():
        if dtype != common:
            raise DTypeError(
                f"{name} must have the dtype of input: {name} is {dtype}, input is {common}"
            )
    return common


def _pair(name: str, value: Any, least: int) -> Shape:
    both = (value, value) if is_integer(value) else value
    pair: Shape = Attr(name, tuple, length=2, minimum=least).check(both)
    if max(pair) > MOST_SIZE:
        raise ArgumentError(f"{name} must be at most 2^29: {name} is {pair}")
    return pair

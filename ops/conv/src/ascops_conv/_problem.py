"""The arguments of `deform_conv2d`, checked."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ascops import FLOATS, ArgumentError, Attr, DTypeError, Input, Shape, ShapeError
from ascops.shapes import with_rank
from ascops_conv._geometry import MAX_SIZE, Axis, Geometry

Pair = int | tuple[int, int]


@dataclass(frozen=True)
class Problem:
    geometry: Geometry
    weight_groups: int
    shape: Shape
    """Of the result."""

    @classmethod
    def of_shapes(
        cls,
        input: Shape,
        offset: Shape,
        weight: Shape,
        bias: Shape | None,
        stride: Pair,
        padding: Pair,
        dilation: Pair,
        mask: Shape | None,
    ) -> Self:
        images, channels, height, width = with_rank("input", input, 4)
        filters, filter_channels, *kernel = with_rank("weight", weight, 4)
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

        pads = _pair("padding", padding, 0)
        steps = (_pair("stride", stride, 1), _pair("dilation", dilation, 1))
        rows, columns = map(Axis, ("height", "width"), kernel, *steps, pads, pads)
        outputs = (rows.outputs("input", height), columns.outputs("input", width))
        window = rows.kernel * columns.kernel
        groups = with_rank("offset", offset, 4)[1] // (2 * window)
        if groups == 0 or channels % groups:
            raise ShapeError(
                f"offset must have 2 * kH * kW = {2 * window} channels for each offset group, and "
                f"the groups must divide input's {channels} channels: offset is {offset}"
            )
        geometry = Geometry(rows, columns, groups)
        taps = geometry.taps
        _expect(
            "offset", offset, "N, 2 * offset groups * kH * kW, Ho, Wo", images, 2 * taps, *outputs
        )
        _expect("mask", mask, "N, offset groups * kH * kW, Ho, Wo", images, taps, *outputs)
        _expect("bias", bias, "O", filters)
        return cls(geometry, weight_groups, (images, filters, *outputs))


def common_dtype(**arrays: object) -> np.dtype[Any]:
    """That of `input`, which comes first."""
    dtypes = {}
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray) or isinstance(array, np.ma.MaskedArray):
            raise DTypeError(f"{name} must be a plain NumPy array: it is a {type(array).__name__}")
        dtypes[name] = Input(name, FLOATS).check_dtype(array.dtype)
        if dtypes[name] != dtypes["input"]:
            raise DTypeError(
                f"{name} must have the dtype of input: "
                f"{name} is {dtypes[name]}, input is {dtypes['input']}"
            )
    return dtypes["input"]


def _pair(name: str, value: Pair, least: int) -> Shape:
    both = (value, value) if isinstance(value, int | np.integer) else value
    pair: Shape = Attr(name, tuple, length=2, minimum=least).check(both)
    if max(pair) > MAX_SIZE:
        raise ArgumentError(f"{name} must be at most 2^29: {name} is {pair}")
    return pair


def _expect(name: str, shape: Shape | None, rule: str, *wanted: int) -> None:
    if shape is not None and shape != wanted:
        raise ShapeError(f"{name} must be [{rule}], here {wanted}: {name} is {shape}")

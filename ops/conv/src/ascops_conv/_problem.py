"""The arguments of `deform_conv2d`, checked."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ascops import FLOATS, ArgumentError, Attr, DType, DTypeError, Input, Shape, ShapeError
from ascops.shapes import with_rank
from ascops_conv._geometry import MAX_SIZE, Axis, Geometry

Pair = int | tuple[int, int]

_INTEGERS = (int, np.integer)
_DECLARED = {name: Input(name, FLOATS) for name in ("input", "offset", "weight", "bias", "mask")}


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
        strides: Shape,
        pads: Shape,
        dilations: Shape,
        mask: Shape | None,
    ) -> Self:
        """The steps come from `as_steps`."""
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

        rows, columns = map(Axis, ("height", "width"), kernel, strides, dilations, pads, pads)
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


def common_dtype(input: Any, offset: Any, weight: Any, bias: Any, mask: Any) -> DType:
    arrays = {"input": input, "offset": offset, "weight": weight, "bias": bias, "mask": mask}
    common = None
    for name, array in arrays.items():
        if type(array) is np.ndarray:
            if array.dtype is common:
                continue
        elif array is None and name in ("bias", "mask"):
            continue
        elif not isinstance(array, np.ndarray) or isinstance(array, np.ma.MaskedArray):
            raise DTypeError(f"{name} must be a plain NumPy array: it is a {type(array).__name__}")
        dtype = _DECLARED[name].check_dtype(array.dtype)
        if common is not None and dtype != common:
            raise DTypeError(
                f"{name} must have the dtype of input: {name} is {dtype}, input is {common}"
            )
        common = dtype
    return dtype


def as_steps(stride: Any, padding: Any, dilation: Any) -> tuple[Shape, Shape, Shape]:
    return _pair("stride", stride, 1), _pair("padding", padding, 0), _pair("dilation", dilation, 1)


def _pair(name: str, value: Any, least: int) -> Shape:
    both: Any = (value, value) if isinstance(value, _INTEGERS) else value
    if type(both) is tuple and len(both) == 2:  # The usual case, without a declaration's cost.
        a, b = both
        if type(a) is type(b) is int and least <= a <= MAX_SIZE and least <= b <= MAX_SIZE:
            return a, b
    pair: Shape = Attr(name, tuple, length=2, minimum=least).check(both)
    if max(pair) > MAX_SIZE:
        raise ArgumentError(f"{name} must be at most 2^29: {name} is {pair}")
    return pair


def _expect(name: str, shape: Shape | None, rule: str, *wanted: int) -> None:
    if shape is not None and shape != wanted:
        raise ShapeError(f"{name} must be [{rule}], here {wanted}: {name} is {shape}")

"""The rules that NLLLoss and its gradient share. A position is an element of `target`."""

import math
from typing import Any

from ascops import Attr, Input, Shape, ShapeError, TensorDesc
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, merge, with_rank

REDUCTION = Attr("reduction", str, default="mean", choices=("none", "mean", "sum"))
IGNORE_INDEX = Attr("ignore_index", int, default=-100)
TARGET = Input("target", ("int64", "int32", "uint8"))
ATTRS = (REDUCTION, IGNORE_INDEX)
POSITION_BYTES = 64
"""Each position touches a cache line of its own."""


def merge_shapes(x: Shape, target: Shape, weight: Shape | None) -> tuple[Shape, Shape]:
    """All that is known of the shape of x, and of the positions'."""
    x = with_rank("x", x, 1, 2, 4)
    classes = UNKNOWN if weight is None else with_rank("weight", weight, 1)[0]
    if x == UNKNOWN_RANK:
        with_rank("target", target, 0, 1, 3)
        return x, UNKNOWN_RANK
    axis = int(len(x) > 1)
    if (known := merge((x[axis],), (classes,))) is None:
        raise ShapeError(
            f"weight must have an element for each class: weight is {weight}, x is {x}"
        )
    if len(x) == 1:
        if not is_one_element(target):
            raise ShapeError(f"x of rank 1 takes one label: target is {target}, x is {x}")
        return known, ()
    if (positions := merge(x[:1] + x[2:], target)) is None:
        raise ShapeError(
            f"target must have the shape of x without its classes: target is {target}, x is {x}"
        )
    return positions[:1] + known + positions[1:], positions


def is_one_element(shape: Shape) -> bool:
    return shape == UNKNOWN_RANK or all(size in (1, UNKNOWN) for size in shape)


def layout_of(x: TensorDesc) -> dict[str, int] | None:
    """The fields that locate an element of x, unless its last two axes need two strides.

    Class c of position i lies at i * inner_stride + i // inner * sample_gap + c * class_stride.
    """
    shape, strides = x.shape, x.strides or [math.prod(x.shape[i + 1 :]) for i in range(x.ndim)]
    if x.ndim == 1:
        shape, strides = (1, *shape), (0, *strides)
    inner, inner_stride = math.prod(shape[2:]), 0
    if inner == 1:  # The batch is then walked as one sample.
        inner, inner_stride = shape[0], strides[0]
    elif inner:
        height, width = shape[2:]
        inner_stride = strides[2] if width == 1 else strides[3]
        if height > 1 and strides[2] != width * inner_stride:
            return None
    return {
        "inner": inner,
        "sample_gap": strides[0] - inner * inner_stride,
        "class_stride": strides[1],
        "inner_stride": inner_stride,
    }


def position_fields(x: TensorDesc, target: TensorDesc, ignore_index: int) -> dict[str, Any]:
    """Those that both kernels need to find each position's element of x."""
    layout = layout_of(x)
    assert layout, "reads_strided admits no other strides"
    return {**layout, "ignore_index": ignore_index, "label_bytes": target.dtype.itemsize}

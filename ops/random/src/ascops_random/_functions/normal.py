"""`normal` sends a call straight to a kernel, or else through buffers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascops import (
    FLOAT32,
    FLOATS,
    ArgumentError,
    Array,
    AscopsError,
    DType,
    DTypeError,
    Shape,
    ShapeError,
)
from ascops.front import KindCache, blame, empty, kinds, require_memory, writeable_array
from ascops_random._functions import arguments
from ascops_random._functions.arguments import Operand, as_operand, as_word, check_values
from ascops_random._functions.draw import draw, operand_dtype
from ascops_random._functions.pieces import draw_in_pieces, is_flat, is_ready

_Route = tuple[Shape, DType, bool]
"""The result's shape and dtype, and whether `draw` takes the arguments as they are."""

_ROUTES = KindCache[_Route]()


def normal(
    mean: float | Array = 0.0,
    std: float | Array = 1.0,
    size: int | Sequence[int] | None = None,
    *,
    seed: int,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """z * std + mean, with one standard normal z for each element of the result.

    z depends only on `seed`, `offset` and the element's row-major position. Each `offset` selects
    a separate stream; it does not skip elements. Float64 results have a stream of their own.

    The result has the shape of `size` or `out`, or else the broadcast of `mean` and `std`. It has
    `dtype` or that of `out`, or else the arrays' promoted dtype: float32 for two numbers.
    """
    try:  # `named` would add a fifth to the time of a small draw.
        if not (type(seed) is type(offset) is int and (seed | offset) >> 64 == 0):
            seed, offset = as_word("seed", seed), as_word("offset", offset)
        if not (type(mean) is type(std) is float):
            mean, std = as_operand("mean", mean), as_operand("std", std)
        if (y := _drawn_directly(mean, std, size, seed, offset, dtype, out)) is not None:
            return y
        key = kinds((mean, std), (out,), (size, dtype))
        shape, kind, direct = _ROUTES.get(key) or _ROUTES.keep(
            key, _route(mean, std, size, dtype, out)
        )
        check_values(mean, std, kind)
        if direct:
            return draw(shape, kind, seed, (0, offset), mean, std, out)
        y = empty(shape, kind) if out is None else out
        draw_in_pieces(np.asarray(y), kind, seed, offset, mean, std)
        return y
    except (AscopsError, MemoryError) as error:
        raise blame("normal", error) from error.__cause__


def _drawn_directly(
    mean: Any, std: Any, size: Any, seed: int, offset: int, dtype: Any, out: Any
) -> Array | None:
    """For the usual arguments, which the operator can check: it has no cost for a new shape."""
    if type(mean) is type(std) is float:
        shape = size
    elif type(mean) is type(std) is np.ndarray and mean.dtype is std.dtype is FLOAT32:
        shape = mean.shape
        if not (mean.flags.c_contiguous and std.flags.c_contiguous and std.shape == shape):
            return None
        if out is not None or not (size is None or (type(size) is tuple and size == shape)):
            return None
    else:
        return None
    kind: Any = FLOAT32
    if out is not None:
        if not (type(out) is np.ndarray and out.flags.carray and out.dtype.isnative):
            return None
        shape, kind = out.shape if shape is None else shape, out.dtype
    kind = kind if dtype is None else dtype
    if type(shape) is not tuple or not (isinstance(kind, np.dtype) and kind in FLOATS):
        return None
    try:
        check_values(mean, std, kind)
        return draw(shape, kind, seed, (0, offset), mean, std, out)
    except (ArgumentError, DTypeError, ShapeError):
        return None


def _route(mean: Operand, std: Operand, size: Any, dtype: Any, out: Any) -> _Route:
    """Makes every check that depends on the arguments' kinds, not their values."""
    y = None if out is None else writeable_array("out", out)
    kind = arguments.result_dtype(mean, std, dtype, y)
    shape = arguments.result_shape(mean, std, size, y)
    elements, taken = math.prod(shape), operand_dtype(mean, std, kind)
    if y is None:
        require_memory(f"a result of {kind} {shape}", elements * kind.itemsize)
    direct = (y is None or (y is out and is_flat(y, kind))) and all(
        taken.itemsize > 2
        if isinstance(each, float)
        else each.size in (1, elements) and is_ready(each, taken, y)
        for each in (mean, std)
    )
    return shape, kind, direct

"""What the front functions check before they reshape an argument for an operator."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOATS, Array, DTypeError, Input, Shape, ShapeError
from ascops.front import plain_array, require_memory, shown

Reduction = Literal["none", "mean", "sum"]

INT64 = np.dtype(np.int64)


def floats(name: str, value: Any) -> Array:
    array = plain_array(name, value)
    if array.dtype in FLOATS:
        return array
    native = Input(name, FLOATS).check_dtype(array.dtype)  # So its bytes are swapped.
    require_memory(f"a copy of {name}", array.nbytes)
    return array.astype(native)


def integers(name: str, value: ArrayLike) -> Array:
    """As int64, from an array, a number or nested lists."""
    if type(value) is np.ndarray and value.dtype is INT64 and value.flags.c_contiguous:
        return value
    array = _array(name, value)
    if array.size and (array.dtype.kind not in "iu" or not np.can_cast(array.dtype, np.int64)):
        raise DTypeError(f"{name} must hold integers that fit int64: {name} is {array.dtype}")
    if not array.size:  # NumPy makes floats of an empty list.
        return np.empty(array.shape, np.int64)
    require_memory(f"{name} as int64", 8 * array.size)
    return array.astype(np.int64, copy=False)


def output_gradient(value: ArrayLike, shape: Shape) -> Array:
    """`grad_output` in float64: one number, or an array of the loss's shape."""
    array = _array("grad_output", value)
    if array.dtype.kind not in "fiu" and array.dtype not in FLOATS:
        raise DTypeError(f"grad_output must hold real numbers: grad_output is {array.dtype}")
    if array.shape not in ((), shape):
        raise ShapeError(
            f"grad_output must be one number, or have the shape of the loss: "
            f"grad_output is {array.shape}, the loss is {shape}"
        )
    return array.astype(np.float64)


def _array(name: str, value: ArrayLike) -> Array:
    if isinstance(value, np.ndarray):
        return plain_array(name, value)
    if isinstance(value, range) and value[1 << 24 :]:
        raise DTypeError(f"{name} must be an array, not so long a range: it is {shown(value)}")
    try:
        return np.asarray(value)
    except ValueError:
        raise ShapeError(f"{name} must be rectangular: it is {shown(value)}") from None

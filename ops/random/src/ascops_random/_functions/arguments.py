"""Checks the arguments of the functions, so that nothing is written unless all of them are good."""

import itertools
import math
from typing import Any

import numpy as np

from ascops import FLOAT32, FLOATS, ArgumentError, Array, Attr, DType, DTypeError, Shape, ShapeError
from ascops.front import as_shape, is_integer, plain_array, shown
from ascops_random._shared.probabilities import check_range

FLOAT64 = np.dtype(np.float64)

Operand = float | Array

_DECLARED = {
    name: Attr(name, np.dtype, choices=(*FLOATS, FLOAT64))
    for name in ("mean", "std", "dtype", "out")
}
_LARGEST = float(np.finfo(np.float32).max)


def as_word(name: str, value: Any) -> int:
    """An int64 or a uint64, as the uint64 with the same bits."""
    if not (is_integer(value) and -(1 << 63) <= int(value) < 1 << 64):
        raise ArgumentError(f"{name} must be an int of at most 64 bits: {name} is {shown(value)}")
    return int(value) % (1 << 64)


def as_signed(name: str, value: Any) -> int:
    """The same, as the int64."""
    word = as_word(name, value)
    return word - (1 << 64) if word >= 1 << 63 else word


def as_number(name: str, value: Any) -> float:
    number = as_operand(name, value)
    if isinstance(number, float):
        return number
    if number.ndim or not (number.dtype.kind == "f" or number.dtype in FLOATS):
        raise DTypeError(f"{name} must be a number: {name} is {shown(value)}")
    return float(number)


def as_operand(name: str, value: Any) -> Operand:
    """A float or a plain array, whose dtype `result_dtype` checks."""
    if type(value) is np.ndarray:
        return value
    if isinstance(value, float) or is_integer(value):
        try:
            return float(value)
        except OverflowError:
            raise ArgumentError(f"{name} must fit a float: {name} is {shown(value)}") from None
    if not isinstance(value, np.ndarray | np.generic):
        raise DTypeError(f"{name} must be a number or a NumPy array: {name} is {shown(value)}")
    return plain_array(name, value if isinstance(value, np.ndarray) else np.asarray(value))


def result_dtype(mean: Operand, std: Operand, dtype: Any, out: Array | None) -> DType:
    operands = {"mean": mean, "std": std}.items()
    dtypes = {_as_dtype(name, each.dtype) for name, each in operands if not isinstance(each, float)}
    asked = None if dtype is None else _as_dtype("dtype", dtype)
    if out is not None:
        found = _as_dtype("out", out.dtype)
        if asked is not None and asked != found:
            raise DTypeError(f"out must have the dtype asked for: out is {found}, dtype is {asked}")
        return found
    if asked is not None:
        return asked
    if len(dtypes) == 1:
        return dtypes.pop()
    return FLOAT64 if FLOAT64 in dtypes else FLOAT32


def result_shape(mean: Operand, std: Operand, size: Any, out: Array | None) -> Shape:
    shapes = {"mean": np.shape(mean), "std": np.shape(std)}
    if size is None and out is None:
        return as_shape("the broadcast of mean and std", broadcast(*shapes.values()))
    name, shape = ("size", as_size(size)) if out is None else ("out", as_shape("out", out.shape))
    if size is not None and (asked := as_size(size)) != shape:
        raise ShapeError(f"out must have the size asked for: out is {shape}, size is {asked}")
    for operand, own in shapes.items():
        if len(own) > len(shape) or any(
            a not in (1, b) for a, b in zip(own[::-1], shape[::-1], strict=False)
        ):
            raise ShapeError(
                f"{operand} must broadcast to {name}: {operand} is {own}, {name} is {shape}"
            )
    return shape


def broadcast(mean: Shape, std: Shape) -> Shape:
    """NumPy's own refuses symbolic sizes, and sizes whose product overflows."""
    pairs = list(itertools.zip_longest(mean[::-1], std[::-1], fillvalue=1))[::-1]
    if any(p != q and p != 1 and q != 1 for p, q in pairs):
        raise ShapeError(f"mean and std must broadcast: mean is {mean}, std is {std}")
    return tuple(q if p == 1 else p for p, q in pairs)


def check_values(mean: Operand, std: Operand, dtype: DType) -> None:
    if isinstance(mean, float) and not -_LARGEST <= mean <= _LARGEST:
        _check_fits("mean", mean, dtype)
    if not isinstance(std, float):
        check_range("std", std, math.inf, "0 or more")
    elif not 0 <= std <= _LARGEST:
        _check_fits("std", std, dtype)
        if not std >= 0:
            raise ArgumentError(f"std must be 0 or more: std is {std}")


def _check_fits(name: str, value: float, dtype: DType) -> None:
    if dtype != FLOAT64 and _LARGEST < abs(value) < math.inf:
        raise ArgumentError(f"{name} must be within the range of float32: {name} is {value}")


def as_size(size: Any) -> Shape:
    small = isinstance(size, np.ndarray) and size.size <= 8
    sizes = size.tolist() if small else size
    sizes = sizes if isinstance(sizes, tuple | list) else (sizes,)
    if all(is_integer(each) and 0 <= each < 1 << 63 for each in sizes):
        return as_shape("size", sizes)
    raise ShapeError(f"size must be one or several ints of 0 or more: size is {shown(size)}")


def _as_dtype(name: str, value: Any) -> DType:
    dtype: DType = _DECLARED[name].check(value)
    return dtype

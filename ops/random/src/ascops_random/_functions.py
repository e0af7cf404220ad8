"""The front function."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascops import Array, Shape
from ascops.front import named, require_memory
from ascops_random import _arguments, _float64
from ascops_random._arguments import FLOAT32, FLOAT64, Operand
from ascops_random._pieces import gather, scatter
from ascops_random.stateless_random_normal_v2.definition import StatelessRandomNormalV2
from ascops_random.stateless_random_normal_v3.definition import StatelessRandomNormalV3

NORMAL_V2, NORMAL_V3 = StatelessRandomNormalV2(), StatelessRandomNormalV3()

_PHILOX = 1

# What needs broadcasting, casting or gathering passes through buffers of this many elements.
_PIECE = 1 << 19


@named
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
    seed, offset = _arguments.as_word("seed", seed), _arguments.as_word("offset", offset)
    mean, std = _arguments.as_operand("mean", mean), _arguments.as_operand("std", std)
    y = None if out is None else _arguments.as_out(out)
    kind = _arguments.result_dtype(mean, std, dtype, y)
    shape = _arguments.result_shape(mean, std, size, y)
    y = _allocate(shape, kind) if y is None else y  # First, since the next step reads all of std.
    _arguments.check_values(mean, std, kind)
    if y.size:
        with np.errstate(over="ignore"):  # A float64 operand rounds to infinity as a result does.
            _fill(y, kind, seed, offset, mean, std)
    return y if out is None else out


def _allocate(shape: Shape, dtype: np.dtype[Any]) -> Array:
    """A large result starts on a cache line, so that its tiles fill whole lines."""
    size = math.prod(shape)
    if size < _PIECE:
        return np.empty(shape, dtype)
    require_memory(f"a result of {dtype} {shape}", size * dtype.itemsize)
    memory = np.empty(size * dtype.itemsize + 63, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % 64)


def _fill(
    y: Array, dtype: np.dtype[Any], seed: int, offset: int, mean: Operand, std: Operand
) -> None:
    wide = FLOAT64 if dtype == FLOAT64 else FLOAT32
    in_place = _is_flat(y, dtype)
    whole = in_place and all(_is_scalar(each) or _is_ready(each, wide, y) for each in (mean, std))
    piece = y.size if whole else min(y.size, _PIECE)
    means, stds = _reader(mean, wide, y, piece), _reader(std, wide, y, piece)
    flat = y.reshape(-1) if in_place else np.empty(piece, dtype)
    standard = isinstance(mean, float) and isinstance(std, float) and (mean, std) == (0, 1)
    for start in range(0, y.size, piece):
        count = min(piece, y.size - start)
        run = flat[start : start + count] if in_place else flat[:count]
        operands = means(start, count), stds(start, count)
        # A block of the generator makes two float64 elements, or four of any other dtype.
        if dtype == FLOAT64:
            _float64.fill(run, seed, (start // 2, offset), *operands)
        elif standard:
            NORMAL_V2([count], seed, [start // 4, offset], _PHILOX, dtype=dtype, out=(run,))
        else:
            NORMAL_V3([count], seed, [start // 4, offset], *operands, dtype=dtype, out=(run,))
        if not in_place:
            scatter(y, start, run)


def _reader(
    operand: Operand, dtype: np.dtype[Any], y: Array, piece: int
) -> Callable[[int, int], Array]:
    """Gives the operand for `count` elements of `y` from `start`: one element, or a flat run."""
    array = np.asarray(operand)
    if array.size == 1:
        scalar = array.astype(dtype).reshape(1)
        return lambda start, count: scalar
    if _is_ready(array, dtype, y):
        return lambda start, count: array.reshape(-1)[start : start + count]
    # A piece is read before it is written, which protects only an operand that is y itself.
    if np.may_share_memory(array, y) and array.__array_interface__ != y.__array_interface__:
        array = array.copy()
    spread, buffer = np.broadcast_to(array, y.shape), np.empty(piece, dtype)

    def read(start: int, count: int) -> Array:
        gather(spread, start, buffer[:count])
        return buffer[:count]

    return read


def _is_scalar(operand: Operand) -> bool:
    return isinstance(operand, float) or operand.size == 1


def _is_ready(operand: Operand, dtype: np.dtype[Any], y: Array) -> bool:
    array = np.asarray(operand)
    return array.size == y.size and _is_flat(array, dtype) and not np.may_share_memory(array, y)


def _is_flat(array: Array, dtype: np.dtype[Any]) -> bool:
    return array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned

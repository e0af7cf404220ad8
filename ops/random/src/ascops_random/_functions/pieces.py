"""Draws into any array from any operands, through a few small buffers."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ascops import FLOAT32, Array, DType
from ascops_random._functions.arguments import Operand
from ascops_random._functions.draw import draw, operand_dtype

_PIECE = 1 << 19  # The elements of a buffer.


@np.errstate(over="ignore")  # An operand rounds to infinity as a result does.
def draw_in_pieces(
    y: Array, dtype: DType, seed: int, offset: int, mean: Operand, std: Operand
) -> None:
    if y.size == 0:
        return
    taken, in_place = operand_dtype(mean, std, dtype), is_flat(y, dtype)
    whole = in_place and all(np.size(each) == 1 or _fits(each, taken, y) for each in (mean, std))
    piece = y.size if whole else min(y.size, _PIECE)
    means, stds = _reader(mean, taken, y, piece), _reader(std, taken, y, piece)
    flat = y.reshape(-1) if in_place else np.empty(piece, dtype)
    per_block = 2 if dtype.itemsize == 8 else 4  # The elements that one counter makes.
    for start in range(0, y.size, piece):
        count = min(piece, y.size - start)
        run = flat[start : start + count] if in_place else flat[:count]
        counter = (start // per_block, offset)
        draw((count,), dtype, seed, counter, means(start, count), stds(start, count), run)
        if not in_place:
            for part, values in _parts(y, start, run):
                part[...] = values


def is_flat(array: Array, dtype: DType) -> bool:
    return array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned


def is_ready(array: Array, dtype: DType, y: Array | None) -> bool:
    return is_flat(array, dtype) and (y is None or not np.may_share_memory(array, y))


def _fits(operand: Operand, dtype: DType, y: Array) -> bool:
    return not isinstance(operand, float) and operand.size == y.size and is_ready(operand, dtype, y)


def _reader(operand: Operand, dtype: DType, y: Array, piece: int) -> Callable[[int, int], Operand]:
    """Gives the operand for `count` elements of `y` from `start`: one element, or a flat run."""
    if isinstance(operand, float) and dtype.itemsize > 2:
        return lambda start, count: operand
    array = np.asarray(operand)
    if array.size == 1:
        # Like the kernel's own, a 16-bit operand is rounded from float32.
        scalar = (array.astype(FLOAT32) if dtype.itemsize == 2 else array).astype(dtype)
        return lambda start, count: scalar.reshape(())
    if _fits(array, dtype, y):
        return lambda start, count: array.reshape(-1)[start : start + count]
    # A piece is read before it is written, which protects only an operand that is y itself.
    if np.may_share_memory(array, y) and array.__array_interface__ != y.__array_interface__:
        array = array.copy()
    spread, buffer = np.broadcast_to(array, y.shape), np.empty(piece, dtype)

    def read(start: int, count: int) -> Array:
        for part, values in _parts(spread, start, buffer[:count]):
            values[...] = part
        return buffer[:count]

    return read


def _parts(array: Array, start: int, flat: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs of views that cover `flat`, and as many elements of `array` in row-major order."""
    if flat.size == array.size:
        yield array, flat.reshape(array.shape)
        return
    width = math.prod(array.shape[1:])
    while flat.size:
        row, column = divmod(start, width)
        if column == 0 and flat.size >= width:
            rows = array[row : row + flat.size // width]
            count = rows.size
            yield rows, flat[:count].reshape(rows.shape)
        else:
            count = min(width - column, flat.size)
            yield from _parts(array[row], column, flat[:count])
        start, flat = start + count, flat[count:]

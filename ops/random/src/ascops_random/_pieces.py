"""Moves a run of elements, in row-major order, between any array and a flat buffer."""

import math
from collections.abc import Iterator

from ascops import Array


def gather(array: Array, start: int, flat: Array) -> None:
    for part, run in _parts(array, start, flat):
        run[...] = part


def scatter(array: Array, start: int, flat: Array) -> None:
    for part, run in _parts(array, start, flat):
        part[...] = run


def _parts(array: Array, start: int, flat: Array) -> Iterator[tuple[Array, Array]]:
    """Views of equal shape that cover both: whole rows where it can, and a part at either end."""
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

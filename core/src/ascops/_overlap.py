"""Refuses buffers that a kernel could not write safely."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ascops._errors import ArgumentError
from ascops._tensors import Array


def check_writes(
    arrays: Mapping[str, Array],
    written: Collection[str],
    aliases: Collection[tuple[str | None, str]],
) -> None:
    """`aliases` holds the pairs (input, output) that may be the very same elements."""
    for name in written:
        array = arrays[name]
        if not array.flags.writeable:
            raise ArgumentError(f"{name} is written, so it must be writeable: it is read-only")
        if _overlaps_itself(array):
            raise ArgumentError(
                f"{name} is written, so its elements must not overlap: "
                f"it is {array.shape} with byte strides {array.strides}"
            )
    named = list(arrays.items())
    for i, j in _neighbours(list(arrays.values())):
        (first, a), (second, b) = named[i], named[j]
        if (first in written or second in written) and _share_memory(a, b):
            if (first, second) not in aliases:
                raise ArgumentError(f"{second} must not overlap {first}: they share memory")
            if not same_elements(a, b):
                raise ArgumentError(
                    f"{second} must be {first} itself or lie apart from it: they partly overlap"
                )


def _neighbours(arrays: Sequence[Array]) -> Iterator[tuple[int, int]]:
    """The pairs whose extents meet. Lists have too many members to try every pair."""
    reaching: list[tuple[int, int]] = []
    for (begin, end), i in sorted((byte_bounds(a), i) for i, a in enumerate(arrays) if a.size):
        reaching = [(reach, j) for reach, j in reaching if reach > begin]
        yield from ((min(i, j), max(i, j)) for _, j in reaching)
        reaching.append((end, i))


def same_elements(a: Array, b: Array) -> bool:
    def layout(array: Array) -> object:
        steps = [step for size, step in zip(array.shape, array.strides, strict=True) if size > 1]
        return array.__array_interface__["data"][0], array.dtype, array.shape, steps

    return layout(a) == layout(b)


def _share_memory(a: Array, b: Array) -> bool:
    try:
        return bool(np.shares_memory(a, b, max_work=100_000))  # type: ignore[arg-type,unused-ignore]
    except np.exceptions.TooHardError:
        return True


def _overlaps_itself(array: Array) -> bool:
    """Two elements that overlap differ first along some axis; shift that difference to index 0."""
    if array.flags.forc:
        return False
    rest = array
    for _ in range(array.ndim):
        if _share_memory(rest[:1], rest[1:]):
            return True
        rest = rest[0, ...]
    return False

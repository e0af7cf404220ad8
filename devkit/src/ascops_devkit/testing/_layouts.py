"""Arrays laid out in memory as users have them, between guard bytes."""

import numpy as np

from ascops import Array, Shape

CONTIGUOUS = "contiguous"
LAYOUTS = (
    CONTIGUOUS,
    "padded",  # Gaps between rows.
    "permuted",  # Contiguous rows, whose outer strides ascend.
    "transposed",
    "stepped",
    "reversed",
    "offset",  # One element past a cache line.
    "unaligned",
)

_GUARD_BYTES = 256
_POISON = 0xFF  # A NaN in every float dtype, so a stray read or an unwritten element shows.


class Placed:
    """`array` has the given values in the given layout; every byte around them is poison."""

    def __init__(self, values: Array, layout: str, *, written: bool) -> None:
        stored = values
        if layout != CONTIGUOUS and not written and _repeats(values):
            stored = values[:1]
        width = values.itemsize
        strides, extent = _strides(stored.shape, layout)
        self._memory = np.full(extent * width + 2 * _GUARD_BYTES + 128, _POISON, np.uint8)
        start = _GUARD_BYTES + -self._memory.__array_interface__["data"][0] % 64
        start += {"offset": width, "unaligned": 1}.get(layout, 0)
        array = np.ndarray(
            stored.shape, values.dtype, self._memory, start, [step * width for step in strides]
        )
        if layout == "reversed" and array.ndim:
            array = array[::-1]
        array[...] = stored
        self.array = array if written else np.broadcast_to(array, values.shape)
        self._values, self._before = values, self._memory.copy()

    def is_intact(self) -> bool:
        """Whether only bytes that may be written have changed. It restores the first values."""
        if self.array.flags.writeable:
            self.array[...] = self._values
        return np.array_equal(self._memory, self._before)


def poison(shape: Shape, dtype: np.dtype[np.generic]) -> Array:
    return np.full((*shape, dtype.itemsize), _POISON, np.uint8).view(dtype)[..., 0]


def _repeats(values: Array) -> bool:
    return values.ndim > 0 and len(values) > 1 and values[1:].tobytes() == values[:-1].tobytes()


def _strides(shape: Shape, layout: str) -> tuple[list[int], int]:
    """The strides and the extent, in elements."""
    axes = list(range(len(shape)))
    innermost_first = {"permuted": axes[-1:] + axes[:-1], "transposed": axes}.get(
        layout, axes[::-1]
    )
    strides = [0] * len(shape)
    extent = 2 if layout == "stepped" else 1
    for axis in innermost_first:
        strides[axis] = extent
        extent *= shape[axis]
        if layout == "padded" and axis >= len(shape) - 2:
            extent += 3
    return strides, extent

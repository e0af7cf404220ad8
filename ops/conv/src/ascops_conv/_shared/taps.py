"""A convolution in float64, one tap of the filter at a time, for the operators' references."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ascops import Array


def filter_order(data_format: str, filter_format: str, **_: Any) -> str:
    if filter_format != "AUTO":
        return filter_format
    return data_format[1:-1] + "CN" if data_format.endswith("C") else data_format


def as_nchw(array: Array, order: str) -> Array:
    """A view, without the axis of depth."""
    moved = np.moveaxis(array, [order.index(axis) for axis in "NCHW"], range(4))
    return moved[..., 0] if "D" in order else moved


class Taps:
    """Pairs each tap with the pixels of a padded image that it meets."""

    def __init__(self, image: Array, kernel: Array, **attrs: Any) -> None:
        """Only the shapes of the two NCHW arrays count."""
        axes = [attrs["data_format"].index(axis) for axis in "HW"]
        self._strides = np.take(attrs["strides"], axes)
        self._dilations = np.take(attrs["dilations"], axes)
        self._kernel, size = np.array(kernel.shape[2:]), np.array(image.shape[2:])
        reach = self._dilations * (self._kernel - 1) + 1
        pads = np.reshape(attrs["pads"][-4:], (2, 2))
        if (mode := attrs.get("pad_mode", "SPECIFIC")) != "SPECIFIC":
            same = (np.ceil(size / self._strides).astype(int) - 1) * self._strides + reach - size
            total = np.maximum(same, 0) * (mode != "VALID")
            pads = np.stack([total // 2, total - total // 2], 1)
            pads = pads[:, ::-1] if mode == "SAME_LOWER" else pads
        self.pads = ((0, 0), (0, 0), *pads)
        self.outputs = (size + pads.sum(1) - reach) // self._strides + 1
        self.inside: Any = (..., *map(slice, pads[:, 0], pads[:, 0] + size))

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        for tap in itertools.product(*map(range, self._kernel)):
            first = tap * self._dilations
            pixels = map(slice, first, first + self.outputs * self._strides, self._strides)
            yield (..., *tap), (..., *pixels)


def grouped(array: Array, axis: int, groups: int) -> Array:
    """In float64, with that axis split into the groups and their members."""
    sizes = groups, array.shape[axis] // groups
    return array.astype(np.float64).reshape(*array.shape[:axis], *sizes, *array.shape[axis + 1 :])

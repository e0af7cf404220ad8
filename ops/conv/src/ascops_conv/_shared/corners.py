"""Bilinear sampling in float64, for the operators' references."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascops import Array, Shape


@dataclass(frozen=True)
class Corner:
    """One of the four pixels of every tap. Arrays broadcast to [N, Ho, Wo, G, kH, kW, C / G]."""

    index: tuple[Array, ...]
    """Into x as [N, H, W, G, C / G]."""
    inside: Array
    values: Array
    mask: Array
    weight: Array
    slopes: tuple[Array, Array]
    """The weight's derivatives by px and py."""


def corners(
    x: Array,
    offsets: Array,
    *,
    strides: Shape,
    pads: Shape,
    ksize: Shape,
    dilations: Shape,
    data_format: str,
    deformable_groups: int,
    **_: Any,
) -> Iterator[Corner]:
    shape = (*offsets.shape[:3], deformable_groups, *ksize)
    planes = offsets.astype(np.float64).reshape(*shape[:3], 3, *shape[3:])
    dx, dy, mask = np.moveaxis(planes, 3, 0)
    n, oh, ow, group, i, j = np.indices(shape, sparse=True)
    h, w = data_format.index("H"), data_format.index("W")
    rows = _neighbours(oh * strides[h] - pads[0] + i * dilations[h], dy, x.shape[1])
    columns = _neighbours(ow * strides[w] - pads[2] + j * dilations[w], dx, x.shape[2])
    grouped = x.reshape(*x.shape[:3], deformable_groups, x.shape[3] // deformable_groups)
    for (row, wy, sy, in_y), (column, wx, sx, in_x) in itertools.product(rows, columns):
        index, inside = (n, row, column, group), (in_y & in_x)[..., None]
        values = np.where(inside, grouped[index].astype(np.float64), 0.0)
        slopes = (sx * wy[..., None], sy * wx[..., None])
        yield Corner(index, inside, values, mask[..., None], (wy * wx)[..., None], slopes)


def _neighbours(origin: Array, shift: Array, size: int) -> list[tuple[Array, Array, int, Array]]:
    """The index, weight, slope and presence of the pixels on either side of origin + shift.

    The two are never added: even float64 would lose a tiny shift.
    """
    within = (shift > -1 - origin) & (shift < size - origin)
    shift = np.where(within, shift, 0.0)
    sides = []
    for side, slope in ((0, -1), (1, 1)):
        index = origin + np.floor(shift).astype(np.int64) + side
        inside = within & (index >= 0) & (index < size)
        weight = np.abs(np.floor(shift) + 1 - side - shift)
        sides.append((np.where(inside, index, 0), weight, slope, inside))
    return sides

"""What LpNormV2 and its gradient share."""

import math

from ascops import ArgumentError, Attr, Shape, ShapeError
from ascops.shapes import UNKNOWN_RANK

ATTRS = (
    Attr("p", float, default=2.0, finite=False),
    Attr("axes", tuple, default=()),
    Attr("keepdim", bool, default=False),
    Attr("epsilon", float, default=1e-12, minimum=0),
)
_MOST_P = 64  # A power multiplies the rounding of its base by p.


def reduced_axes(x: Shape, axes: Shape) -> list[int]:
    if any(not -len(x) <= axis < len(x) for axis in axes):
        raise ShapeError(f"axes must be among those of x: axes is {axes}, x is {x}")
    reduced = sorted({axis % len(x) for axis in axes})
    if len(reduced) < len(axes):
        raise ShapeError(f"axes must differ: axes is {axes}, x is {x}")
    return reduced or list(range(len(x)))


def norm_shape(x: Shape, p: float, axes: Shape, keepdim: bool) -> Shape:
    if _MOST_P < abs(p) < math.inf:
        raise ArgumentError(f"p must be from -{_MOST_P} to {_MOST_P}, or infinite: p is {p}")
    if x == UNKNOWN_RANK:
        return x if axes or keepdim else ()
    reduced = reduced_axes(x, axes)
    if (p < 0 or p == math.inf) and any(x[axis] == 0 for axis in reduced):
        raise ShapeError(f"an empty axis has no norm with a p of {p}: x is {x}")
    if keepdim:
        return tuple(1 if axis in reduced else size for axis, size in enumerate(x))
    return tuple(size for axis, size in enumerate(x) if axis not in reduced)


def row_shape(x: Shape, axes: Shape) -> tuple[int, int]:
    """How many norms there are, and of how many elements."""
    reduced = reduced_axes(x, axes)
    inner = [axis in reduced for axis, size in enumerate(x) if size != 1]
    if inner != sorted(inner) and 0 not in x:
        raise ShapeError(f"axes must be the last ones, so transpose x: axes is {axes}, x is {x}")
    kept = math.prod(size for axis, size in enumerate(x) if axis not in reduced)
    return kept, math.prod(x[axis] for axis in reduced)

"""What the operators' generated cases share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascops import Array, Shape
from ascops_devkit.testing import Draw


def scalar(d: Draw, values: Sequence[float], dtype: DTypeLike = "float32") -> Array:
    return np.full(d.choice(((1,), (), (1, 1))), d.choice(values), dtype)


def any_shape(d: Draw) -> Shape:
    size = d.size(least=0)
    return () if size == 1 and d.chance() else d.shape(size)


def any_shapes(d: Draw) -> list[Shape]:
    """Now and then, a list has no element at all."""
    return [(0,), (2, 0)] if d.chance(0.03) else d.shapes()


def matrix(d: Draw, elements: int | None = None) -> tuple[int, int]:
    """Tall or wide, often beside the edges of bands and strips."""
    elements = elements or 2 * d.budget
    first = d.size(elements, least=0, edges=(32, 512))
    second = d.size(max(3, elements // max(first, 1)), least=0, edges=(32, 512))
    return (first, second) if d.chance() else (second, first)


def gradient_scale(d: Draw, dtype: DTypeLike) -> float:
    """Some have squares that float16 cannot hold, and some squares that float32 cannot."""
    return d.choice((2.0, 1e-3, 300.0, *(() if dtype == np.float16 else (1e20, 1e37, 1e-25))))


def positive(d: Draw, shape: Shape | int, dtype: DTypeLike, scale: float = 1.0) -> Array:
    """Such as a mean square."""
    return d.floats(shape, dtype, 0.01 * scale, 2 * scale, special=(0.0, np.inf, np.nan))


def averaged(d: Draw, shape: Shape, dtype: DTypeLike) -> dict[str, Any]:
    """The inputs with which parts 2 and 4 update r and c."""
    n, m = shape
    full = [n * d.choice((1, 2, 8)) + d.integer(0, 1), m * d.choice((1, 3))]
    global_shape = d.optional(np.array(full, np.int64))
    rows, cols = shape if global_shape is None else full
    scale = d.choice((1.0, 1e-2, 1e3))
    return {
        "sums": (
            positive(d, n, "float32", scale * cols),
            positive(d, m, "float32", scale * rows),
            scalar(d, (scale * rows * cols,)),
        ),
        "averages": [
            np.zeros(size, dtype) if d.chance(0.1) else positive(d, size, dtype, scale)
            for size in shape
        ],
        "beta": scalar(d, (0.999, 0.9, 0.9999, 0.0, 1.0)),
        "shard": (d.optional(scalar(d, (scale * rows,))), global_shape),
    }

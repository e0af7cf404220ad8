from typing import Any

import numpy as np

from ascops import Array, DType, Shape
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.layer_norm_v4.reference import average, standardised


def elements(d: Draw, shape: Shape, dtype: DType, axis: int = 0) -> Array:
    """Some are far from 0 for their spread, and some have squares that float32 cannot hold."""
    centre = d.choice((0.0, 1.0, 300.0))
    x = d.floats(shape, dtype, centre - 2, centre + 2)
    if dtype != "float16" and d.chance(0.2):
        sizes = d.rng.choice((1, 1e30, 1e-25), shape[axis])
        x = np.moveaxis(np.moveaxis(x, axis, -1) * sizes, -1, axis).astype(dtype)
    if d.chance(0.1):
        np.moveaxis(x, axis, 0)[-1:] = d.choice((0, 123.4))
    return x


def epsilon(d: Draw) -> float:
    return d.choice((1e-5, 1e-12, 0.0, 0.5))


def draw(d: Draw) -> Case:
    dtype, cols = d.dtype(), d.size(edges=(512,))
    rows = d.size(max(3, d.budget // cols), least=0, edges=(248,))
    row = d.shape(cols, most_rank=3)
    leading = () if rows == 1 and d.chance() else d.shape(rows, most_rank=5)
    x = elements(d, (rows, cols), dtype).reshape(leading + row)
    parameters = d.floats((2, *row), d.dtype() if d.chance() else dtype)
    gamma, beta = (None if d.chance(0.15) else each for each in parameters)
    return Case(x, np.array(row, d.choice(("int32", "int64"))), gamma, beta, epsilon=epsilon(d))


def bounds(x: Array, axes: Shape, epsilon: float, gamma: Any, beta: Any) -> tuple[Array, ...]:
    """The magnitudes behind y, mean and rstd. x - mean has the rounding of the mean in it."""
    h, _, rstd, _ = standardised(x, axes, epsilon)
    size = average(np.abs(x.astype(np.float64)), axes)
    gamma, beta = (np.abs(np.asarray(each, np.float64)) for each in (gamma, beta))
    return (np.abs(h) + 1) * (size * rstd + 1) * gamma + beta, size, size * rstd * rstd


def allowances(
    x: Array, normalized_shape: Array, gamma: Array | None, beta: Array | None, *, epsilon: float
) -> dict[str, Allowance]:
    axes = tuple(range(-normalized_shape.size, 0))
    sizes = bounds(x, axes, epsilon, 1 if gamma is None else gamma, 0 if beta is None else beta)
    return dict(zip(("y", "mean", "rstd"), map(Cancellation, sizes), strict=True))

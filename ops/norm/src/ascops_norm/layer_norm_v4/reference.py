import math

import numpy as np

from ascops import Array, Shape


def average(values: Array, axes: Shape) -> Array:
    """As `np.mean` with `keepdims`, but silent if there are no values."""
    total: Array = np.sum(values, axes, keepdims=True)
    return total / math.prod(values.shape[axis] for axis in axes)


def standardised(x: Array, axes: Shape, epsilon: float) -> tuple[Array, Array, Array, Array]:
    """(x - mean) * rstd, the mean, rstd and the variance."""
    x = x.astype(np.float64)
    mean = average(x, axes)
    variance = average((x - mean) ** 2, axes)
    rstd = 1 / np.sqrt(variance + epsilon)
    return (x - mean) * rstd, mean, rstd, variance


def reference(
    x: Array, normalized_shape: Array, gamma: Array | None, beta: Array | None, *, epsilon: float
) -> tuple[Array, ...]:
    y, mean, rstd, _ = standardised(x, tuple(range(-normalized_shape.size, 0)), epsilon)
    y = y if gamma is None else y * gamma.astype(np.float64)
    return y if beta is None else y + beta.astype(np.float64), mean, rstd

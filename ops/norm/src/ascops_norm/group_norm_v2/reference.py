import numpy as np

from ascops import Array, Shape
from ascops_norm.layer_norm_v4.reference import standardised


def grouped(x: Array, groups: int, format: str) -> Array:
    """As [image, group, channel of the group, position]."""
    x = np.moveaxis(x, -1, 1) if format.endswith("C") else x
    return x.reshape(len(x), groups, x.shape[1] // groups, np.prod(x.shape[2:], dtype=int))


def ungrouped(y: Array, shape: Shape, format: str) -> Array:
    return (np.moveaxis(y, -1, 1) if format.endswith("C") else y).reshape(shape)


def reference(
    x: Array, gamma: Array, beta: Array, *, num_groups: int, eps: float, format: str
) -> tuple[Array, ...]:
    h, mean, rstd, _ = standardised(grouped(x, num_groups, format), (2, 3), eps)
    gamma, beta = (each.astype(np.float64).reshape(num_groups, -1, 1) for each in (gamma, beta))
    return ungrouped(h * gamma + beta, x.shape, format), mean[..., 0, 0], rstd[..., 0, 0]

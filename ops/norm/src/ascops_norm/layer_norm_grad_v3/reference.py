import numpy as np

from ascops import Array, Shape
from ascops_norm.layer_norm_v4.reference import average


def gradients(
    tensors: tuple[Array, ...], axes: Shape, shared: Shape, bound: bool = False
) -> tuple[Array, ...]:
    """Of a norm over `axes`, whose gamma is shared along others. All five tensors broadcast.

    With `bound`, the summed magnitudes of each gradient's terms.
    """
    dy, x, rstd, mean, gamma = (each.astype(np.float64) for each in tensors)
    h, sign = (x - mean) * rstd, -1
    if bound:
        dy, h, gamma, sign = np.abs(dy), np.abs(h), np.abs(gamma), 1
    g = dy * gamma
    dx = rstd * (g + sign * (average(g, axes) + h * average(g * h, axes)))
    return dx, np.sum(dy * h, shared), np.sum(dy, shared)


def reference(*tensors: Array, bound: bool = False) -> tuple[Array, ...]:
    rank, leading = tensors[0].ndim, tensors[0].ndim - tensors[-1].ndim
    return gradients(tensors, tuple(range(leading, rank)), tuple(range(leading)), bound)

from collections.abc import Iterable
from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.corners import Corner, corners


def reference(grad: Array, x: Array, offsets: Array, **attrs: Any) -> tuple[Array, Array]:
    grad_x, grad_offsets = gradients(grad, x, corners(x, offsets, **attrs))
    return grad_x.reshape(x.shape), grad_offsets.reshape(offsets.shape)


def gradients(grad: Array, x: Array, around: Iterable[Corner]) -> tuple[Array, Array]:
    """As [N, H, W, G, C / G] and [N, Ho, Wo, 3, G, kH, kW]."""
    around = list(around)
    n, ho, wo, groups, kh, kw, channels = around[0].values.shape
    dy = grad.astype(np.float64).reshape(n, ho, kh, wo, kw, groups, channels)
    dy = dy.transpose(0, 1, 3, 5, 2, 4, 6)
    grad_x = np.zeros((*x.shape[:3], groups, channels))
    planes = np.zeros((3, n, ho, wo, groups, kh, kw))
    for c in around:
        np.add.at(grad_x, c.index, np.where(c.inside, dy * c.mask * c.weight, 0.0))
        product = (dy * c.values).sum(axis=-1, keepdims=True)
        factors = np.stack((c.mask * c.slopes[0], c.mask * c.slopes[1], c.weight))
        planes += np.where(c.inside, product * factors, 0.0)[..., 0]
    return grad_x, np.moveaxis(planes, 0, 3)

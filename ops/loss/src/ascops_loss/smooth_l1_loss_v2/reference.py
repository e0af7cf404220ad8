import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import reduced, wide


def curve(d: Array, sigma: float, huber: bool) -> Array:
    d = np.abs(d)
    if huber:
        return np.where(d <= sigma, d * d / 2, sigma * (d - sigma / 2))
    return np.where(d < sigma, d * d / (2 * sigma), d - sigma / 2)


def reference(
    predict: Array, label: Array, weight: Array | None, *, sigma: float, reduction: str, huber: bool
) -> tuple[Array]:
    x, target, weight = wide(predict, label, weight)
    return (reduced(weight * curve(x - target, sigma, huber), reduction),)

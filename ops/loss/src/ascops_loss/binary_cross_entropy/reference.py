import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import reduced, wide


def reference(x: Array, y: Array, weight: Array | None, *, reduction: str) -> tuple[Array]:
    x, y, weight = wide(x, y, weight)
    gains = y * np.maximum(np.log(x), -100) + (1 - y) * np.maximum(np.log1p(-x), -100)
    return (reduced(-weight * gains, reduction),)

import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import product, reduced, wide


def reference(
    predict: Array, target: Array, weight: Array | None, pos_weight: Array | None, *, reduction: str
) -> tuple[Array]:
    x, t, weight, pos_weight = wide(predict, target, weight, pos_weight)
    losses = product(pos_weight * t, np.logaddexp(0, -x)) + product(1 - t, np.logaddexp(0, x))
    return (reduced(weight * np.where(np.isnan(x), x, losses), reduction),)

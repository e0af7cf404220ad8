import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import weighted_gradients, wide


def reference(
    grads: Array, predict: Array, label: Array, weight: Array | None, *, reduction: str
) -> tuple[Array, ...]:
    x, target, dout, weight = wide(predict, label, grads, weight)
    slopes = np.nan_to_num(np.sign(x - target))
    return weighted_gradients(np.abs(x - target), slopes, weight, dout, reduction)

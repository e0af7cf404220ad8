import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import divisor, wide


def reference(
    predict: Array,
    target: Array,
    dout: Array,
    weight: Array | None,
    pos_weight: Array | None,
    *,
    reduction: str,
) -> tuple[Array, ...]:
    x, t, dout, weight, pos_weight = wide(predict, target, dout, weight, pos_weight)
    dout = dout * weight / divisor(x, reduction)
    slopes = (1 - t) / (1 + np.exp(-x)) - pos_weight * t / (1 + np.exp(x))
    return dout * slopes, dout * (pos_weight * np.logaddexp(0, -x) - np.logaddexp(0, x))

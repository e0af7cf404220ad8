import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import divisor, wide
from ascops_loss.smooth_l1_loss_v2.reference import curve


def reference(
    predict: Array,
    label: Array,
    dout: Array,
    weight: Array | None,
    *,
    sigma: float,
    reduction: str,
    huber: bool,
) -> tuple[Array, ...]:
    x, target, dout, weight = wide(predict, label, dout, weight)
    d, dout = x - target, dout / divisor(x, reduction)
    if huber:
        slopes = np.clip(d, -sigma, sigma)
    else:
        slopes = np.clip(d / sigma, -1, 1) if sigma else np.nan_to_num(np.sign(d))
    return dout * weight * slopes, -dout * weight * slopes, dout * curve(d, sigma, huber)

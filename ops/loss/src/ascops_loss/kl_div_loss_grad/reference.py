import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import divisor, product, wide
from ascops_loss.kl_div_v2.reference import divergences


def reference(
    grad: Array, input: Array, target: Array, *, reduction: str, log_target: bool
) -> tuple[Array, ...]:
    x, target, dout = wide(input, target, grad)
    dout = dout / divisor(x, reduction)
    if log_target:
        return -dout * np.exp(target), dout * divergences(x - 1, target, log_target)
    dtarget = product(dout, np.log(target)) + dout * (1 - x)
    return -dout * target, np.where((target == 0) | np.isnan(target), np.nan, dtarget)

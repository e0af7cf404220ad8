import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import divisor, wide


def reference(
    x: Array, y: Array, grad_output: Array, weight: Array | None, *, reduction: str
) -> tuple[Array, ...]:
    x, y, dout, weight = wide(x, y, grad_output, weight)
    dout = dout * weight / divisor(x, reduction)
    return dout * (x - y) / np.maximum(x * (1 - x), 1e-12), dout * (np.log1p(-x) - np.log(x))

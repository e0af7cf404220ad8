import numpy as np

from ascops import Array, Shape
from ascops_norm.lp_norm_v2.reference import reference as norm


def reference(dy: Array, x: Array, *, p: float, axes: Shape, epsilon: float) -> tuple[Array]:
    (y,) = norm(x, p=p, axes=axes, keepdim=True, epsilon=0)
    x, dy = x.astype(np.float64), dy.astype(np.float64).reshape(y.shape)
    if np.isinf(p):
        ties = np.abs(x) == y
        slope = ties / ties.sum(axes or None, keepdims=True)
    else:
        slope = (np.abs(x) / y) ** (p - 1)
    return (np.where((y <= epsilon) | (x == 0) | (p == 0), 0, dy * np.sign(x) * slope),)

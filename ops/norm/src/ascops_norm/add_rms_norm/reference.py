import numpy as np

from ascops import Array
from ascops_norm.rms_norm.reference import reference as rms_norm


def reference(x1: Array, x2: Array, gamma: Array, *, epsilon: float) -> tuple[Array, ...]:
    x = x1.astype(np.float64) + x2.astype(np.float64)
    return *rms_norm(x, gamma, epsilon=epsilon), x

import numpy as np

from ascops import Array


def reference(x: Array, gamma: Array, *, epsilon: float) -> tuple[Array, Array]:
    x, gamma = x.astype(np.float64), gamma.astype(np.float64)
    axes = tuple(range(-gamma.ndim, 0))
    rstd = 1 / np.sqrt(np.mean(x * x, axis=axes, keepdims=True) + epsilon)
    return x * rstd * gamma, rstd

import numpy as np

from ascops import Array


def reference(dy: Array, x: Array, rstd: Array, gamma: Array) -> tuple[Array, Array]:
    dy_rows, x_rows = (each.astype(np.float64).reshape(-1, gamma.size) for each in (dy, x))
    rstd = rstd.astype(np.float64).reshape(-1, 1)
    h, g = x_rows * rstd, dy_rows * gamma.astype(np.float64).ravel()
    dx = rstd * (g - h * np.mean(g * h, axis=1, keepdims=True))
    return dx.reshape(x.shape), np.sum(dy_rows * h, axis=0).reshape(gamma.shape)

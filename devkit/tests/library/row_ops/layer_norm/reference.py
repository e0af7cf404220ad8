import numpy as np


def reference(x, gamma, beta, slow):
    x, gamma = x.astype(np.float64), gamma.astype(np.float64)
    centred = x - x.mean(1, keepdims=True)
    y = centred / np.sqrt((centred**2).mean(1, keepdims=True) + 0.1) * gamma + beta
    return y, (x * gamma).max(1), (centred**2).sum(0)

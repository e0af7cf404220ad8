import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import reduced, wide


def divergences(x: Array, target: Array, log_target: bool) -> Array:
    p, log_p = (np.exp(target), target) if log_target else (target, np.log(target))
    return np.where((log_p == -np.inf) & ~np.isnan(x), 0, p * (log_p - x))


def reference(x: Array, target: Array, *, reduction: str, log_target: bool) -> tuple[Array]:
    x, target = wide(x, target)
    return (reduced(divergences(x, target, log_target), reduction),)

import numpy as np

from ascops import Array
from ascops_optim._shared.reference import faded, numbers, wide


def reference(var: Array, ms: Array, mom: Array, *rest: Array) -> tuple[Array, Array, Array]:
    var, ms, mom, grad = wide(var, ms, mom, rest[-1])
    lr, rho, momentum, epsilon = numbers(*rest[:-1])
    ms = faded(rho, ms) + (1 - rho) * grad**2
    mom = faded(momentum, mom) + lr * grad / np.sqrt(ms + np.fmax(epsilon, 2.0**-126))
    return var - mom, ms, mom

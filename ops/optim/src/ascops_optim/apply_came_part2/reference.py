import numpy as np

from ascops import Array
from ascops_optim._shared.reference import averages


def reference(
    grad: Array,
    sum_grad_r: Array,
    sum_grad_c: Array,
    sum_grad_rc: Array,
    r: Array,
    c: Array,
    beta2: Array,
    sum_r: Array | None,
    global_shape: Array | None,
    stored: tuple[Array, Array] | None = None,
) -> tuple[Array, ...]:
    sums = (sum_grad_r, sum_grad_c, sum_grad_rc)
    r, c, root = averages(r, c, beta2, sums, sum_r, global_shape, stored)
    u = grad.astype(np.float64) / root
    return r, c, u, np.sum(u**2).reshape(1)

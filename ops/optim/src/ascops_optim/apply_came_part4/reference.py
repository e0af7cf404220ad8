from ascops import Array
from ascops_optim._shared.reference import averages, faded, numbers, wide


def reference(
    param: Array,
    m: Array,
    r: Array,
    c: Array,
    weight_decay: Array,
    lr: Array,
    beta3: Array,
    sum_u_r: Array,
    sum_u_c: Array,
    sum_u_rc: Array,
    sum_r: Array | None,
    global_shape: Array | None,
    stored: tuple[Array, Array] | None = None,
) -> tuple[Array, ...]:
    r, c, root = averages(r, c, beta3, (sum_u_r, sum_u_c, sum_u_rc), sum_r, global_shape, stored)
    (param, m), (weight_decay, lr) = wide(param, m), numbers(weight_decay, lr)
    return faded(1 - lr * weight_decay, param) - lr * m / root, r, c

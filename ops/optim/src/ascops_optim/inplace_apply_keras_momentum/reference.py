from ascops import Array
from ascops_optim._shared.reference import faded, numbers, wide


def reference(
    var: Array, accum: Array, lr: Array, grad: Array, momentum: Array, *, use_nesterov: bool
) -> tuple[Array, Array]:
    var, accum, grad = wide(var, accum, grad)
    lr, momentum = numbers(lr, momentum)
    accum = faded(momentum, accum) - lr * grad
    return var + (faded(momentum, accum) - lr * grad if use_nesterov else accum), accum

from ascops import Array
from ascops_optim._shared.reference import numbers, sums, wide


def reference(grad: Array, eps: Array) -> tuple[Array, Array, Array]:
    (grad,), (eps,) = wide(grad), numbers(eps)
    return sums(grad**2 + eps)

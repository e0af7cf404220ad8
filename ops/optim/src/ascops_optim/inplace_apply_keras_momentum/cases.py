import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shape, scalar
from ascops_optim.inplace_apply_keras_momentum.reference import reference


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), any_shape(d)
    scale = d.choice((2.0, 1e-3, 6e4))  # Sums that float16 cannot hold.
    var, accum, grad = (d.floats(shape, dtype, -scale, scale) for _ in range(3))
    lr, momentum = scalar(d, (0.01, 1.0, 0.0, -0.5)), scalar(d, (0.9, 0.99, 0.0, 1.0))
    return Case(var, accum, lr, grad, momentum, use_locking=d.chance(0.1), use_nesterov=d.chance())


def allowances(*inputs: Array, use_nesterov: bool) -> dict[str, Cancellation]:
    var, accum, lr, grad, momentum = map(np.abs, inputs)
    var, accum = reference(var, accum, -lr, grad, momentum, use_nesterov=use_nesterov)
    return {"var": Cancellation(var), "accum": Cancellation(accum)}

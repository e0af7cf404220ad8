import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shape, gradient_scale, positive, scalar
from ascops_optim._shared.reference import faded, numbers, wide
from ascops_optim.rms_prop.operators import UNUSED, RMSPropStep
from ascops_optim.rms_prop.reference import reference


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), any_shape(d)
    scale = gradient_scale(d, dtype)
    # The mean stays far below the root, so that the variance does not cancel.
    grad_avg = d.floats(shape if d.chance() else UNUSED, "float32", -0.05, 0.05)
    square_avg = positive(d, shape, "float32")
    if d.chance(0.3):
        square_avg[...] = grad_avg[...] = 0
    alpha = d.choice((0.99, 0.9, 1.0) if grad_avg.size else (0.99, 0.9, 1.0, 0.0))
    # Weight decay would drown a tiny gradient.
    decay = 0.0 if scale < 1 else d.choice((0.0, 0.125))
    return Case(
        d.floats(shape, dtype),
        d.floats(shape, dtype, -scale, scale),
        square_avg,
        d.floats(shape if d.chance() else UNUSED, "float32"),
        grad_avg,
        *(scalar(d, (0.01, 1.0)), alpha, 1 - alpha, scalar(d, (1e-8, 0.5, 0.0))),
        *(scalar(d, (0.9, 0.0)), decay, scalar(d, (1.0, -1.0))),
    )


def allowances(*inputs: Array) -> dict[str, Cancellation]:
    param, _, _, buffer, grad_avg = map(np.abs, wide(*inputs[:5]))
    lr, alpha, _, _, momentum, _, _ = numbers(*inputs[5:])
    moved, _, step, mean = map(np.abs, reference(*inputs))
    step, mean = step + 2 * faded(momentum, buffer), mean + 2 * faded(alpha, grad_avg)
    return {
        "param": Cancellation(moved + 2 * param + (lr * step if step.size else 0)),
        "momentum_buffer": Cancellation(step),
        "grad_avg": Cancellation(mean),
    }


def call(d: Draw) -> None:
    """No registered operator launches this folder's kernel."""
    RMSPropStep()(*draw(d).inputs)

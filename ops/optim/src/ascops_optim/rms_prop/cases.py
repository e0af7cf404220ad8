from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shape, gradient_scale, positive, scalar
from ascops_optim._shared.reference import faded, numbers, wide
from ascops_optim.rms_prop.definition import RMS_PROP_STEP
from ascops_optim.rms_prop.reference import reference


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), any_shape(d)
    scale = gradient_scale(d, dtype)
    # The mean stays far below the root, so that the variance does not cancel.
    grad_avg = d.floats(shape, "float32", -0.05, 0.05)
    square_avg = positive(d, shape, "float32")
    if d.chance(0.3):
        square_avg[...] = grad_avg[...] = 0
    centered = d.chance()
    alpha = d.choice((0.99, 0.9, 1.0) if centered else (0.99, 0.9, 1.0, 0.0))
    # Weight decay would drown a tiny gradient.
    decay = 0.0 if scale < 1 else d.choice((0.0, 0.125))
    return Case(
        d.floats(shape, dtype),
        d.floats(shape, dtype, -scale, scale),
        square_avg,
        d.floats(shape, "float32") if d.chance() else None,
        grad_avg if centered else None,
        *(scalar(d, (0.01, 1.0)), alpha, 1 - alpha, scalar(d, (1e-8, 0.5, 0.0))),
        *(scalar(d, (0.9, 0.0)), decay, scalar(d, (1.0, -1.0))),
    )


def allowances(param: Array, *rest: Any) -> dict[str, Cancellation]:
    buffer, grad_avg = rest[2:4]
    lr, alpha, _, _, momentum, _, _ = numbers(*rest[4:])
    moved, _, step, mean = reference(param, *rest)
    sizes = {"param": np.abs(moved) + 2 * np.abs(*wide(param))}
    if buffer is not None:
        sizes["momentum_buffer"] = np.abs(step) + 2 * faded(momentum, np.abs(*wide(buffer)))
        sizes["param"] += lr * sizes["momentum_buffer"]
    if grad_avg is not None:
        sizes["grad_avg"] = np.abs(mean) + 2 * faded(alpha, np.abs(*wide(grad_avg)))
    return {name: Cancellation(size) for name, size in sizes.items()}


def call(d: Draw) -> None:
    """No registered operator launches this folder's kernel."""
    RMS_PROP_STEP(*draw(d).inputs)

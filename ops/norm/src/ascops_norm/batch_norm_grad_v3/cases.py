import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.batch_norm_grad_v3.reference import reference
from ascops_norm.batch_norm_v3.cases import draw as draw_forward
from ascops_norm.batch_norm_v3.reference import batch_axes
from ascops_norm.layer_norm_grad_v3.cases import statistics


def draw(d: Draw) -> Case:
    forward = draw_forward(d)
    (x, weight, *_), format = forward.inputs, forward.attrs["format"]
    # Under an infinite weight, the order of the terms decides between an infinity and NaN.
    weight[np.isinf(weight)] = 0
    saved = [each.ravel() for each in statistics(d, x, batch_axes(x, format))]
    running = list(d.floats((2, weight.size), d.dtype(), 0.1, 4, special=()))
    is_training = not d.chance(0.3)
    if d.chance():
        running, saved = ([None, None], saved) if is_training else (running, [])
    dy, epsilon = d.floats(x.shape, x.dtype), forward.attrs["epsilon"]
    return Case(
        dy, x, weight, *running, *saved, is_training=is_training, epsilon=epsilon, format=format
    )


def allowances(
    *inputs: Array, is_training: bool, epsilon: float, format: str
) -> dict[str, Allowance]:
    sizes = reference(*inputs, is_training=is_training, epsilon=epsilon, format=format, bound=True)
    return dict(zip(("dx", "dweight", "dbias"), map(Cancellation, map(np.abs, sizes)), strict=True))

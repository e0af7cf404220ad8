from typing import Any

import numpy as np

from ascops import FLOAT32
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss.fused_cross_entropy.cases import draw_grad, draw_problem
from ascops_loss.soft_cross_entropy.reference import problem_of


def draw(d: Draw) -> Case:
    x, labels, weight, attrs = draw_problem(d)
    del attrs["ignore_index"]
    target = d.floats(x.shape, d.choice((x.dtype, FLOAT32)), 0, 2 / x.shape[-1], special=(0,))
    if d.chance(0.2):
        target[...] = np.arange(x.shape[-1]) == labels[..., None]
    grad_loss = d.optional(draw_grad(d, labels.shape, attrs["reduction"], d.dtype()))
    mask = d.choice(((1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)))
    return Case(x, target, weight, grad_loss, **attrs, output_mask=mask, wide_output=d.chance())


def allowances(*inputs: Any, reduction: str, label_smoothing: float) -> dict[str, Allowance]:
    x, target, weight, grad_loss = inputs
    problem = problem_of(x, target, weight, reduction, label_smoothing)
    return {"x_grad": Cancellation(problem.gradient(grad_loss, sign=1))}

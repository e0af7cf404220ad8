from typing import Any

import numpy as np

from ascops import Array
from ascops_loss._shared.cross_entropy_reference import Problem, log_softmax, weights_of


def problem_of(x: Array, target: Array, weight: Any, reduction: str, smoothing: float) -> Problem:
    classes, kept = x.shape[-1], np.ones(x.shape[:-1], bool)
    mixed = (1 - smoothing) * target.astype(np.float64) + smoothing / classes
    total = kept.size if reduction == "mean" else 1
    return Problem(log_softmax(x), weights_of(weight, classes) * mixed, kept, total, reduction)


def reference(*inputs: Any, reduction: str, label_smoothing: float) -> tuple[Array, ...]:
    x, target, weight, grad_loss = inputs
    problem = problem_of(x, target, weight, reduction, label_smoothing)
    slope = (1 - label_smoothing) * weights_of(weight, x.shape[-1]) * problem.scale(grad_loss)
    return problem.loss(), problem.gradient(grad_loss), -slope * problem.log_prob

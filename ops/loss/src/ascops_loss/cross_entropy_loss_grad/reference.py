from typing import Any

import numpy as np

from ascops import Array
from ascops_loss._shared.cross_entropy_reference import labelled


def reference(
    *inputs: Any, reduction: str, ignore_index: int, label_smoothing: float
) -> tuple[Array]:
    grad_loss, log_prob, target, weight = inputs
    wide = log_prob.astype(np.float64)
    problem = labelled(wide, target, weight, reduction, ignore_index, label_smoothing)
    return (problem.gradient(grad_loss),)

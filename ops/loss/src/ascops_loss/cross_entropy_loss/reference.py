from typing import Any

import numpy as np

from ascops import Array
from ascops_loss._shared.cross_entropy_reference import labelled, log_softmax


def reference(
    x: Array, *rest: Any, reduction: str, ignore_index: int, label_smoothing: float
) -> tuple[Array, Array]:
    target, weight = rest
    problem = labelled(log_softmax(x), target, weight, reduction, ignore_index, label_smoothing)
    return np.atleast_1d(problem.loss()), problem.log_prob

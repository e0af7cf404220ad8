from typing import Any

from ascops import Array
from ascops_loss._shared.cross_entropy_reference import labelled, log_softmax


def reference(
    *inputs: Any, reduction: str, ignore_index: int, label_smoothing: float
) -> tuple[Array, Array]:
    x, target, weight, grad_loss = inputs
    problem = labelled(log_softmax(x), target, weight, reduction, ignore_index, label_smoothing)
    return problem.loss(), problem.gradient(grad_loss)

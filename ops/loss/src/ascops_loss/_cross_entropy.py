"""The cross entropy of logits against class indices."""

import numbers

import numpy as np
from numpy.typing import ArrayLike

from ascops import ArgumentError, Array, ShapeError
from ascops.front import shown
from ascops_loss._arguments import Reduction, front, output_gradient
from ascops_loss._classification import Classification
from ascops_loss._operators import SCALED_CROSS_ENTROPY


@front
def cross_entropy(
    input: Array,
    target: ArrayLike,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
) -> Array:
    """`nll_loss` of the log-softmax of `input`: logits as (C,), (N, C) or (N, C, d1, ...).

    `target` holds class indices, not probabilities, and `label_smoothing` must be 0.
    """
    case = Classification(input, target, weight, ignore_index, reduction)
    _check(case, label_smoothing)
    return _run(case, None)[0]


@front
def cross_entropy_and_grad(
    input: Array,
    target: ArrayLike,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """`cross_entropy`, and the gradient of sum(grad_output * loss) with respect to `input`."""
    case = Classification(input, target, weight, ignore_index, reduction)
    _check(case, label_smoothing)
    scale = output_gradient(grad_output, case.loss_shape) * case.weights
    if case.reduction == "mean":
        scale = scale / case.weights.sum()
    loss, grad = _run(case, np.where(case.kept, scale, 0).astype(np.float32))
    return loss, np.moveaxis(grad, -1, case.axis)


def _check(case: Classification, label_smoothing: object) -> None:
    if not isinstance(label_smoothing, numbers.Real) or label_smoothing != 0:
        raise ArgumentError(
            f"label smoothing is not supported, so label_smoothing must be 0: "
            f"it is {shown(label_smoothing)}"
        )
    if case.classes == 0:
        raise ShapeError(f"input must have 1 or more classes: input is {case.input.shape}")
    case.check_target()


def _run(case: Classification, scale: Array | None) -> tuple[Array, Array]:
    """The loss and, if each position has a scale, the gradient with its classes last."""
    logits = np.moveaxis(case.input, case.axis, -1)
    losses, grad = SCALED_CROSS_ENTROPY(logits, np.where(case.kept, case.target, 0), scale)
    loss = np.where(case.kept, losses * case.weights, 0)
    if case.reduction != "none":
        loss = loss.sum() / (case.weights.sum() if case.reduction == "mean" else 1)
    return np.asarray(loss).astype(logits.dtype), grad

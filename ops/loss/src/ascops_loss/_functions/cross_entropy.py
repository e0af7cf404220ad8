"""The cross entropy of logits against class indices."""

import numbers

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOAT32, ArgumentError, Array, DType, ShapeError
from ascops.front import named, shown
from ascops_loss._functions.arguments import Reduction, output_gradient
from ascops_loss._functions.classification import Classification, quick_loss
from ascops_loss._functions.cross_entropy_operator import CROSS_ENTROPY

_QUICK = CROSS_ENTROPY.adapted("cross_entropy", check_values=False)
_REAL = (float, numbers.Real)  # The second takes long to test for.


@named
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
    check_smoothing(label_smoothing)
    loss = quick_loss(_QUICK, input, target, weight, ignore_index, reduction)
    if loss is not None:
        return _rounded(loss, input.dtype)
    return _run(Classification(input, target, weight, ignore_index, reduction), None)[0]


@named
@np.errstate(all="ignore")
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
    check_smoothing(label_smoothing)
    case = Classification(input, target, weight, ignore_index, reduction)
    scale = output_gradient(grad_output, case.loss_shape)
    if case.reduction == "mean":
        scale /= case.total_weight
    if case.weight is not None:
        scale = scale * case.weights
    loss, grad = _run(case, np.where(case.kept, scale.astype(FLOAT32), FLOAT32.type(0)))
    return loss, np.moveaxis(grad, -1, 1) if grad.ndim > 2 else grad


def check_smoothing(value: object) -> None:
    if not isinstance(value, _REAL) or value != 0:
        raise ArgumentError(
            f"label_smoothing is not supported, so it must be 0: label_smoothing is {shown(value)}"
        )


def _run(case: Classification, scale: Array | None) -> tuple[Array, Array]:
    """The loss and, if each position has a scale, the gradient with its classes last."""
    if case.classes == 0:
        raise ShapeError(f"input must have 1 or more classes: input is {case.input.shape}")
    logits = np.moveaxis(case.input, 1, -1) if case.input.ndim > 2 else case.input
    weight = None if case.weight is None else case.weight.astype(FLOAT32, copy=False)
    loss, grad = CROSS_ENTROPY(
        logits, case.target, weight, scale, reduction=case.reduction, ignore_index=case.ignore_index
    )
    return _rounded(loss, logits.dtype), grad


def _rounded(loss: Array, dtype: DType) -> Array:
    if loss.dtype == dtype:
        return loss
    with np.errstate(all="ignore"):
        return loss.astype(dtype)

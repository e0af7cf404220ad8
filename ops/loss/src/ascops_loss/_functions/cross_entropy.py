"""The cross entropy of logits against class indices or probabilities."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOAT32, ArgumentError, Array, Operator
from ascops.front import named
from ascops_loss._functions.arguments import Reduction, floats, output_gradient
from ascops_loss._functions.classification import Classification, count_classes, quick_loss
from ascops_loss._shared.nll import IGNORE_INDEX, REDUCTION
from ascops_loss.fused_cross_entropy.definition import FusedCrossEntropy
from ascops_loss.soft_cross_entropy.definition import SoftCrossEntropy

_LABELLED = FusedCrossEntropy().adapted("cross_entropy")
_QUICK = _LABELLED.adapted("cross_entropy", check_values=False)
_SOFT = SoftCrossEntropy().adapted("cross_entropy")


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

    `target` holds class indices or, as an array of floats in the shape of `input`, probabilities.
    `label_smoothing` spreads that much of it evenly over the classes.
    """
    loss = quick_loss(
        _QUICK,
        input,
        target,
        weight,
        ignore_index=ignore_index,
        reduction=reduction,
        label_smoothing=label_smoothing,
    )
    if loss is not None:
        return loss
    return _run(input, target, weight, ignore_index, reduction, label_smoothing)[0]


@named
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
    loss, grad = _run(input, target, weight, ignore_index, reduction, label_smoothing, grad_output)
    return loss, np.moveaxis(grad, -1, 1) if grad.ndim > 2 else grad


def check_nothing_ignored(ignore_index: int) -> None:
    """As in PyTorch, which also lets any negative one pass."""
    if IGNORE_INDEX.check(ignore_index) >= 0:
        raise ArgumentError(
            f"ignore_index must be negative for a target of probabilities: "
            f"ignore_index is {ignore_index}"
        )


def _run(
    x: Any,
    target: Any,
    weight: Any,
    ignore_index: int,
    reduction: str,
    smoothing: float,
    *grad: Any,
) -> tuple[Array, Array]:
    """The loss and, if there is a `grad` of it, the gradient with its classes last."""
    x = floats("input", x)
    operator: Operator
    if isinstance(target, np.ndarray) and target.shape == x.shape and target.dtype.kind in "fV":
        check_nothing_ignored(ignore_index)
        weight = None if weight is None else floats("weight", weight)
        count_classes(x, target, weight, soft=True)
        target = _classes_last(floats("target", target))
        rows, operator = target.shape[:-1], _SOFT
        attrs: dict[str, Any] = {"output_mask": (1, len(grad), 0)}
    else:
        case = Classification(x, target, weight, ignore_index, reduction)
        target, weight, rows, operator = case.target, case.weight, case.target.shape, _LABELLED
        attrs = {"output_mask": (1, len(grad)), "ignore_index": ignore_index}
    shape = rows if REDUCTION.check(reduction) == "none" else ()
    with np.errstate(over="ignore"):
        grad_loss = [output_gradient(each, shape).astype(FLOAT32) for each in grad]
    inputs = (_classes_last(x), target, weight, *grad_loss)
    loss, x_grad, *_ = operator(*inputs, reduction=reduction, label_smoothing=smoothing, **attrs)
    return loss, x_grad


def _classes_last(array: Array) -> Array:
    return np.moveaxis(array, 1, -1) if array.ndim > 2 else array

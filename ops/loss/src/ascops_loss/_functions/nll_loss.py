"""The negative log likelihood loss."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ascops import Array, DTypeError
from ascops.front import named
from ascops_loss._functions.arguments import Reduction, output_gradient
from ascops_loss._functions.classification import Classification, quick_loss
from ascops_loss.nll_loss.definition import NLLLoss
from ascops_loss.nll_loss_grad.definition import NLLLossGrad

NLL, NLL_GRAD = NLLLoss(), NLLLossGrad()
_QUICK = NLL.adapted("nll_loss", check_values=False)


@named
def nll_loss(
    input: Array,
    target: ArrayLike,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
) -> Array:
    """-weight[target] * input[target] at each position, reduced.

    `input` holds log-probabilities as (C,), (N, C) or (N, C, d1, ...). "mean" divides by the sum
    of the positions' weights.
    """
    loss = quick_loss(_QUICK, input, target, weight, ignore_index=ignore_index, reduction=reduction)
    if loss is not None:
        return loss
    case = Classification(input, target, weight, ignore_index, reduction)
    return _forward(case, *_for_operator(case))[0]


@named
@np.errstate(all="ignore")
def nll_loss_and_grad(
    input: Array,
    target: ArrayLike,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """`nll_loss`, and the gradient of sum(grad_output * loss) with respect to `input`."""
    case = Classification(input, target, weight, ignore_index, reduction)
    scale = output_gradient(grad_output, case.loss_shape)
    x, labels = _for_operator(case)
    loss, total_weight = _forward(case, x, labels)

    weights = np.ones(case.classes) if case.weight is None else case.weight.astype(np.float64)
    if case.reduction == "mean":
        # In 16 bits the total is too coarse, and 65,520 positions overflow float16.
        scale /= total_weight if x.itemsize == 4 else case.total_weight
    if scale.ndim == 0:  # Scaling the weights leaves one rounding.
        weights, y_grad, mode = weights * scale, np.ones((), x.dtype), "sum"
    else:
        y_grad, mode = scale.astype(x.dtype).reshape(labels.shape), "none"
    inputs = (x, y_grad, labels, weights.astype(x.dtype), total_weight)
    (grad,) = NLL_GRAD(*inputs, reduction=mode, ignore_index=case.ignore_index)
    return loss, grad.reshape(case.input.shape)


def _for_operator(case: Classification) -> tuple[Array, Array]:
    """The input and the target, in one of the ranks that NLLLoss takes."""
    x = case.input
    if case.weight is not None and case.weight.dtype != x.dtype:
        raise DTypeError(
            f"weight must have the dtype of input: "
            f"weight is {case.weight.dtype}, input is {x.dtype}"
        )
    if x.ndim in (1, 2, 4):
        return x, case.target
    case.check_target()  # Here, so that an error gives the index in the caller's shape.
    inner = (1, math.prod(x.shape[2:]))
    return x.reshape(x.shape[:2] + inner), case.target.reshape(x.shape[:1] + inner)


def _forward(case: Classification, x: Array, labels: Array) -> tuple[Array, Array]:
    loss, total_weight = NLL(
        x, labels, case.weight, reduction=case.reduction, ignore_index=case.ignore_index
    )
    return loss.reshape(case.loss_shape), total_weight

"""The point-wise losses. Each array but `input` may be one that broadcasts to it."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOAT32, FLOATS, Array, Shape
from ascops.front import named
from ascops_loss._functions.arguments import Reduction, floats, output_gradient
from ascops_loss._pointwise.arguments import BETA, check_delta
from ascops_loss._pointwise.operators import PointwiseGrad, check_broadcast
from ascops_loss.binary_cross_entropy.definition import check_probabilities
from ascops_loss.binary_cross_entropy_grad.definition import BinaryCrossEntropyGrad
from ascops_loss.kl_div_loss_grad.definition import KlDivLossGrad
from ascops_loss.l1_loss_grad.definition import L1LossGrad
from ascops_loss.mse_loss_grad.definition import MseLossGrad
from ascops_loss.sigmoid_cross_entropy_with_logits_grad_v2.definition import (
    SigmoidCrossEntropyWithLogitsGradV2,
)
from ascops_loss.smooth_l1_loss_grad_v2.definition import SmoothL1LossGradV2


class _Loss:
    """A loss's operator and its gradient's, under the callers' names for their arguments."""

    def __init__(self, gradient: PointwiseGrad, **forward_attrs: Any) -> None:
        self._forward = gradient.loss().adapted(gradient.loss.name, check_values=False)
        self._backward, self._forward_attrs = gradient, forward_attrs
        self._dout = gradient.roles().index("dout")

    def __call__(self, *arrays: Array | None, **attrs: Any) -> Array:
        return self._loss(_checked(*arrays), attrs)

    def with_grad(
        self, grad_output: ArrayLike, *arrays: Array | None, **attrs: Any
    ) -> tuple[Array, Array]:
        inputs = _checked(*arrays)
        loss = self._loss(inputs, attrs)
        inputs.insert(self._dout, _incoming(grad_output, loss.shape))
        return loss, self._backward(*inputs, **attrs)[0]

    def _loss(self, inputs: list[Any], attrs: dict[str, Any]) -> Array:
        return self._forward(*inputs, **self._forward_attrs, **attrs)[0]


class _ProbabilityLoss(_Loss):
    def _loss(self, inputs: list[Any], attrs: dict[str, Any]) -> Array:
        loss = super()._loss(inputs, attrs)  # First, since it refuses what is too large to read.
        check_probabilities("input", inputs[0])
        check_probabilities("target", inputs[1])
        return loss


def _checked(input: Array | None, target: Array | None, *weights: Array | None) -> list[Any]:
    x = floats("input", input)

    def operand(name: str, value: Array | None) -> Array:
        array = floats(name, value)
        if array.shape != x.shape:
            check_broadcast(name, array.shape, "input", x.shape)
        return array

    pairs = zip(("weight", "pos_weight"), weights, strict=False)
    return [x, operand("target", target), *(w if w is None else operand(n, w) for n, w in pairs)]


def _incoming(grad_output: ArrayLike, shape: Shape) -> Array:
    if (
        type(grad_output) is np.ndarray
        and grad_output.dtype in FLOATS
        and grad_output.shape == shape
    ):
        return grad_output
    with np.errstate(over="ignore"):
        return output_gradient(grad_output, shape).astype(FLOAT32)


_MSE, _L1, _SMOOTH = _Loss(MseLossGrad()), _Loss(L1LossGrad(), p=1), _Loss(SmoothL1LossGradV2())
_BCE = _ProbabilityLoss(BinaryCrossEntropyGrad())
_LOGITS, _KL = _Loss(SigmoidCrossEntropyWithLogitsGradV2()), _Loss(KlDivLossGrad())


@named
def mse_loss(
    input: Array, target: Array, *, reduction: Reduction = "mean", weight: Array | None = None
) -> Array:
    """weight * (input - target)^2, reduced. "mean" divides by the sum of the weights."""
    return _MSE(input, target, weight, reduction=reduction)


@named
def mse_loss_and_grad(
    input: Array,
    target: Array,
    *,
    reduction: Reduction = "mean",
    weight: Array | None = None,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _MSE.with_grad(grad_output, input, target, weight, reduction=reduction)


@named
def l1_loss(
    input: Array, target: Array, *, reduction: Reduction = "mean", weight: Array | None = None
) -> Array:
    """weight * |input - target|, reduced. "mean" divides by the sum of the weights."""
    return _L1(input, target, weight, reduction=reduction)


@named
def l1_loss_and_grad(
    input: Array,
    target: Array,
    *,
    reduction: Reduction = "mean",
    weight: Array | None = None,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _L1.with_grad(grad_output, input, target, weight, reduction=reduction)


@named
def smooth_l1_loss(
    input: Array, target: Array, *, reduction: Reduction = "mean", beta: float = 1.0
) -> Array:
    """d^2 / (2 beta) for d = |input - target| below `beta`, and else d - beta / 2; reduced."""
    return _SMOOTH(input, target, reduction=reduction, sigma=BETA.check(beta))


@named
def smooth_l1_loss_and_grad(
    input: Array,
    target: Array,
    *,
    reduction: Reduction = "mean",
    beta: float = 1.0,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _SMOOTH.with_grad(
        grad_output, input, target, reduction=reduction, sigma=BETA.check(beta)
    )


@named
def huber_loss(
    input: Array,
    target: Array,
    *,
    reduction: Reduction = "mean",
    delta: float = 1.0,
    weight: Array | None = None,
) -> Array:
    """weight * delta * `smooth_l1_loss` with a `beta` of `delta`, reduced."""
    return _SMOOTH(input, target, weight, reduction=reduction, sigma=check_delta(delta), huber=True)


@named
def huber_loss_and_grad(
    input: Array,
    target: Array,
    *,
    reduction: Reduction = "mean",
    delta: float = 1.0,
    weight: Array | None = None,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _SMOOTH.with_grad(
        grad_output,
        input,
        target,
        weight,
        reduction=reduction,
        sigma=check_delta(delta),
        huber=True,
    )


@named
def binary_cross_entropy(
    input: Array, target: Array, weight: Array | None = None, *, reduction: Reduction = "mean"
) -> Array:
    """The cross entropy of two classes, for probabilities. A logarithm is at least -100."""
    return _BCE(input, target, weight, reduction=reduction)


@named
def binary_cross_entropy_and_grad(
    input: Array,
    target: Array,
    weight: Array | None = None,
    *,
    reduction: Reduction = "mean",
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _BCE.with_grad(grad_output, input, target, weight, reduction=reduction)


@named
def binary_cross_entropy_with_logits(
    input: Array,
    target: Array,
    weight: Array | None = None,
    *,
    reduction: Reduction = "mean",
    pos_weight: Array | None = None,
) -> Array:
    """`binary_cross_entropy` of the sigmoid of `input`. `pos_weight` scales the positive class."""
    return _LOGITS(input, target, weight, pos_weight, reduction=reduction)


@named
def binary_cross_entropy_with_logits_and_grad(
    input: Array,
    target: Array,
    weight: Array | None = None,
    *,
    reduction: Reduction = "mean",
    pos_weight: Array | None = None,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _LOGITS.with_grad(grad_output, input, target, weight, pos_weight, reduction=reduction)


@named
def kl_div(
    input: Array,
    target: Array,
    *,
    reduction: Reduction | Literal["batchmean"] = "mean",
    log_target: bool = False,
) -> Array:
    """p * (ln p - input), reduced, where `target` is p or its logarithm. A p of 0 gives 0."""
    return _KL(input, target, reduction=reduction, log_target=log_target)


@named
def kl_div_and_grad(
    input: Array,
    target: Array,
    *,
    reduction: Reduction | Literal["batchmean"] = "mean",
    log_target: bool = False,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """The loss, and the gradient of sum(grad_output * loss) with respect to `input`."""
    return _KL.with_grad(grad_output, input, target, reduction=reduction, log_target=log_target)

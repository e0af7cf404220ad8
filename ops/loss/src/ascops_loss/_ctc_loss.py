"""The connectionist temporal classification loss."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascops import Array, Shape, ShapeError
from ascops.front import require_memory
from ascops_loss._arguments import Reduction, floats, front, integers, output_gradient
from ascops_loss._operators import CTC, CTC_GRAD


@front
def ctc_loss(
    log_probs: Array,
    targets: ArrayLike,
    input_lengths: ArrayLike,
    target_lengths: ArrayLike,
    blank: int = 0,
    reduction: Reduction = "mean",
    zero_infinity: bool = False,
) -> Array:
    """-ln of each target's probability, summed over its alignments with the steps of `log_probs`.

    `log_probs` is (T, N, C), or (T, C) for one sample; `targets` is padded or concatenated. "mean"
    divides each loss by its target's length before it averages them.
    """
    attrs = {"blank": blank, "reduction": reduction, "zero_infinity": zero_infinity}
    return _Forward(log_probs, targets, input_lengths, target_lengths, attrs).loss()


@front
def ctc_loss_and_grad(
    log_probs: Array,
    targets: ArrayLike,
    input_lengths: ArrayLike,
    target_lengths: ArrayLike,
    blank: int = 0,
    reduction: Reduction = "mean",
    zero_infinity: bool = False,
    *,
    grad_output: ArrayLike = 1.0,
) -> tuple[Array, Array]:
    """`ctc_loss`, and the gradient of sum(grad_output * loss).

    As in PyTorch, it is the gradient with respect to the logits whose log-softmax is `log_probs`.
    """
    attrs = {"blank": blank, "reduction": reduction, "zero_infinity": zero_infinity}
    forward = _Forward(log_probs, targets, input_lengths, target_lengths, attrs)
    return forward.loss(), forward.grad(grad_output)


class _Forward:
    """A forward pass in float32: 16 bits of log_alpha would leave little of the gradient."""

    def __init__(
        self,
        log_probs: Any,
        targets: Any,
        input_lengths: Any,
        target_lengths: Any,
        attrs: dict[str, Any],
    ) -> None:
        self._given, self._attrs = floats("log_probs", log_probs), attrs
        if self._given.ndim not in (2, 3):
            raise ShapeError(f"log_probs must have rank 2 or 3: log_probs is {self._given.shape}")
        require_memory("log_probs as float32", 4 * self._given.size)
        batched = self._given if self._given.ndim == 3 else self._given[:, None]
        self._inputs = (
            batched.astype(np.float32, copy=False),
            integers("targets", targets),
            np.atleast_1d(integers("input_lengths", input_lengths)),
            np.atleast_1d(integers("target_lengths", target_lengths)),
        )
        self._losses, self._log_alpha = CTC(*self._inputs, **attrs)

    @property
    def _loss_shape(self) -> Shape:
        return self._given.shape[1:-1] if self._attrs["reduction"] == "none" else ()

    def _weights(self) -> Array:
        target_lengths = self._inputs[3]
        if self._attrs["reduction"] == "mean":
            return np.asarray(1 / (np.maximum(target_lengths, 1) * target_lengths.size))
        return np.ones(target_lengths.size)

    def loss(self) -> Array:
        losses = self._losses * self._weights()
        if self._attrs["zero_infinity"]:
            losses[losses == np.inf] = 0
        if self._attrs["reduction"] == "mean" and losses.size == 0:
            losses = np.array(np.nan)
        elif self._attrs["reduction"] != "none":
            losses = np.array(losses.sum())
        return np.asarray(losses.astype(self._given.dtype).reshape(self._loss_shape))

    def grad(self, grad_output: ArrayLike) -> Array:
        scale = output_gradient(grad_output, self._loss_shape) * self._weights()
        (grad,) = CTC_GRAD(
            scale.astype(np.float32), *self._inputs, self._losses, self._log_alpha, **self._attrs
        )
        return grad.astype(self._given.dtype, copy=False).reshape(self._given.shape)

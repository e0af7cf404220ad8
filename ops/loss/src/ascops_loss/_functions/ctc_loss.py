"""The connectionist temporal classification loss."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOAT32, Array, DType, Shape, ShapeError
from ascops.front import named
from ascops_loss._functions.arguments import Reduction, floats, integers, output_gradient
from ascops_loss._functions.ctc_operator import CTC
from ascops_loss._shared.ctc import merge_batch
from ascops_loss._shared.nll import REDUCTION


@named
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
    batch = _Batch(log_probs, targets, input_lengths, target_lengths, reduction)
    return batch.run(None, blank, zero_infinity)[0]


@named
@np.errstate(all="ignore")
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
    batch = _Batch(log_probs, targets, input_lengths, target_lengths, reduction)
    scale = output_gradient(grad_output, batch.loss_shape) * batch.shares()
    loss, grad = batch.run(scale.astype(FLOAT32), blank, zero_infinity)
    return loss, grad.reshape(log_probs.shape)


class _Batch:
    """The arguments, as the operator takes them."""

    def __init__(
        self, log_probs: Any, targets: Any, input_lengths: Any, target_lengths: Any, reduction: Any
    ) -> None:
        given = floats("log_probs", log_probs)
        if given.ndim not in (2, 3):
            raise ShapeError(f"log_probs must have rank 2 or 3: log_probs is {given.shape}")
        batched = given if given.ndim == 3 else given[:, None]
        self._reduction: str = REDUCTION.check(reduction)
        self.loss_shape: Shape = given.shape[1:-1] if self._reduction == "none" else ()
        lengths = _lengths("input_lengths", input_lengths, batched)
        widths = _lengths("target_lengths", target_lengths, batched)
        self._inputs = (batched, integers("targets", targets), lengths, widths)

    def shares(self) -> Array:
        """Of each sample in the loss."""
        widths = self._inputs[3]
        if self._reduction != "mean":
            return np.ones(widths.size)
        shares: Array = np.reciprocal(np.maximum(widths, 1.0) * widths.size)
        return shares

    def run(self, grad_out: Array | None, blank: int, zero_infinity: bool) -> tuple[Array, Array]:
        losses, grad = CTC(*self._inputs, grad_out, blank=blank, zero_infinity=zero_infinity)
        if zero_infinity:
            losses[losses == np.inf] = 0
        dtype = self._inputs[0].dtype
        if self._reduction == "none":
            return _rounded(losses, dtype).reshape(self.loss_shape), grad
        # A sample's kernel takes far longer than Python does here, and NumPy is slow to start.
        each = losses.tolist()
        if self._reduction == "mean":
            pairs = zip(each, self._inputs[3].tolist(), strict=True)
            total = sum([loss / (width or 1) for loss, width in pairs])
            total = total / len(each) if each else math.nan
        else:
            total = sum(each, 0.0)
        return np.array(total, dtype) if abs(total) < 65504 else _rounded(total, dtype), grad


@np.errstate(over="ignore")
def _rounded(losses: ArrayLike, dtype: DType) -> Array:
    return np.asarray(losses, dtype)


def _lengths(name: str, value: ArrayLike, log_probs: Array) -> Array:
    lengths = integers(name, value)
    if lengths.shape != log_probs.shape[1:2]:
        lengths = np.atleast_1d(lengths)
        merge_batch(log_probs.shape, **{name: lengths.shape})
    return lengths

"""Each row's cross entropy in float32, and 0 for an ignored row, as a differentiable operator.

Backward takes the softmax again instead of keeping it. So the gradient is the only new tensor as
large as the logits, and it is rounded once, after any loss scaling.
"""

from typing import Any

import numpy as np
import torch

from ascops import ArgumentError
from ascops.torch import as_array, as_tensor
from ascops_loss._operators import SCALED_CROSS_ENTROPY
from ascops_loss._shared.labels import check_labels


@torch.library.custom_op("ascops_loss::row_losses", mutates_args=())
def row_losses(logits: torch.Tensor, target: torch.Tensor, ignore_index: int) -> torch.Tensor:
    features, labels = as_array(logits, "input"), as_array(target, "target")
    try:
        check_labels("target", labels, features.shape[-1], ignore_index)
    except ArgumentError as error:
        error.operator = SCALED_CROSS_ENTROPY.name
        raise
    ignored = labels == ignore_index
    losses, _ = SCALED_CROSS_ENTROPY(features, np.where(ignored, 0, labels))
    losses[ignored] = 0
    return as_tensor(losses)


@torch.library.custom_op("ascops_loss::row_losses_grad", mutates_args=())
def _row_losses_grad(
    logits: torch.Tensor, labels: torch.Tensor, scale: torch.Tensor
) -> torch.Tensor:
    return as_tensor(SCALED_CROSS_ENTROPY(*map(as_array, (logits, labels, scale)))[1])


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    logits, target, ctx.ignore_index = inputs
    ctx.save_for_backward(logits, target)


def _backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    logits, target = ctx.saved_tensors
    kept = target != ctx.ignore_index
    return _row_losses_grad(logits, target.where(kept, 0), grad.where(kept, 0)), None, None


row_losses.register_fake(
    lambda logits, target, _: logits.new_empty(target.shape, dtype=torch.float)
)
row_losses.register_autograd(_backward, setup_context=_save)
_row_losses_grad.register_fake(lambda logits, *_: logits.new_empty(logits.shape))

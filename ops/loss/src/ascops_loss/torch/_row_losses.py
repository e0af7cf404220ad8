"""Each row's cross entropy in float32, and 0 for an ignored row, as a differentiable operator.

Backward takes the softmax again instead of keeping it. So the gradient is the only new tensor as
large as the logits, and it is rounded once, after any loss scaling.
"""

from typing import Any

import torch

from ascops.torch import as_tensor, borrow_array
from ascops_loss._functions.cross_entropy_operator import CROSS_ENTROPY


@torch.library.custom_op("ascops_loss::row_losses", mutates_args=())
def row_losses(logits: torch.Tensor, target: torch.Tensor, ignore_index: int) -> torch.Tensor:
    inputs = borrow_array(logits, "input"), borrow_array(target, "target")
    return as_tensor(CROSS_ENTROPY(*inputs, reduction="none", ignore_index=ignore_index)[0])


@torch.library.custom_op("ascops_loss::row_losses_grad", mutates_args=())
def row_losses_grad(
    logits: torch.Tensor, target: torch.Tensor, scale: torch.Tensor, ignore_index: int
) -> torch.Tensor:
    inputs = borrow_array(logits), borrow_array(target), None, borrow_array(scale)
    return as_tensor(CROSS_ENTROPY(*inputs, ignore_index=ignore_index)[1])


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    logits, target, ctx.ignore_index = inputs
    ctx.save_for_backward(logits, target)


def _backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    logits, target = ctx.saved_tensors
    scale = grad.where(target != ctx.ignore_index, 0)
    return row_losses_grad(logits, target, scale, ctx.ignore_index), None, None


row_losses.register_fake(
    lambda logits, target, _: logits.new_empty(target.shape, dtype=torch.float)
)
row_losses.register_autograd(_backward, setup_context=_save)
row_losses_grad.register_fake(lambda logits, *_: logits.new_empty(logits.shape))

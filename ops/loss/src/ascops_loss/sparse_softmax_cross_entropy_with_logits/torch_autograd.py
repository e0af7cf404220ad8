from typing import Any

import torch

from ascops_loss.torch._row_losses import row_losses_grad


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.mark_non_differentiable(output[1])
    # A 16-bit backprop has lost the small values that a scaled loss needs, so it is taken again.
    ctx.save_for_backward(*(output[1:] if output[1].dtype == torch.float32 else inputs))


@torch.autograd.function.once_differentiable
def _backward(ctx: Any, loss_grad: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor, None]:
    if loss_grad.dtype == torch.float32:
        return ctx.saved_tensors[0] * loss_grad[..., None], None
    return row_losses_grad(*ctx.saved_tensors, loss_grad.float(), -1), None


torch.library.register_autograd(
    "ascops::sparse_softmax_cross_entropy_with_logits", _backward, setup_context=_save
)

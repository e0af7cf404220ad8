from typing import Any

import torch


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(output[1])


@torch.autograd.function.once_differentiable
def _backward(ctx: Any, loss_grad: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor, None]:
    return ctx.saved_tensors[0] * loss_grad[..., None], None


torch.library.register_autograd(
    "ascops::sparse_softmax_cross_entropy_with_logits", _backward, setup_context=_save
)

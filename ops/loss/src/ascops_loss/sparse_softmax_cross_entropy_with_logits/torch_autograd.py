from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.mark_non_differentiable(output[1])
    # A 16-bit backprop has lost the small values that a scaled loss needs, so it is taken again.
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, loss_grad: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor, None]:
    inputs = (*ctx.saved_tensors, None, loss_grad)
    return call("fused_cross_entropy", *inputs, reduction="none", output_mask=(0, 1))[1], None


torch.library.register_autograd(
    "ascops::sparse_softmax_cross_entropy_with_logits", _backward, setup_context=_save
)

from typing import Any

import torch


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.attrs = keyword_only_inputs
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(*inputs, *output)


def _backward(ctx: Any, grad_out: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    grad = torch.ops.ascops.ctc_loss_v2_grad(grad_out, *ctx.saved_tensors, **ctx.attrs)
    return grad, None, None, None


torch.library.register_autograd("ascops::ctc_loss_v2", _backward, setup_context=_save)

from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.attrs = keyword_only_inputs
    ctx.mark_non_differentiable(output[1])
    # 16 bits of log_alpha leave little of the gradient, so backward then takes it again in float32.
    ctx.save_for_backward(*inputs, *(output if inputs[0].dtype == torch.float32 else ()))


def _backward(ctx: Any, grad_out: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    log_probs, *rest = ctx.saved_tensors
    wide = log_probs.float()
    if log_probs.dtype != torch.float32:
        rest += call("ctc_loss_v2", wide, *rest, **ctx.attrs)
    grad = call("ctc_loss_v2_grad", grad_out.float(), wide, *rest, **ctx.attrs)
    return grad.to(log_probs.dtype), None, None, None


torch.library.register_autograd("ascops::ctc_loss_v2", _backward, setup_context=_save)

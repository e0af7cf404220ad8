from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, gamma), (_, rstd) = inputs, output
    ctx.mark_non_differentiable(rstd)
    ctx.save_for_backward(x, rstd, gamma)


def _backward(ctx: Any, dy: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor, ...]:
    x, rstd, gamma = ctx.saved_tensors
    dx, dgamma = call("rms_norm_grad", dy, x, rstd, gamma)
    return dx, dgamma.to(gamma.dtype)


torch.library.register_autograd("ascops::rms_norm", _backward, setup_context=_save)

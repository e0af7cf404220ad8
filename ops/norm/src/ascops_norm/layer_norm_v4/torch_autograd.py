from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, normalized_shape, gamma, beta), (_, mean, rstd) = inputs, output
    ctx.mark_non_differentiable(mean, rstd)
    ctx.save_for_backward(x, rstd, mean, gamma)
    ctx.axes, ctx.beta_dtype = normalized_shape.shape[0], None if beta is None else beta.dtype


def _backward(ctx: Any, dy: torch.Tensor, *_: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    x, rstd, mean, gamma = ctx.saved_tensors
    scale = rstd.new_ones(x.shape[-ctx.axes :]) if gamma is None else gamma
    if ctx.beta_dtype not in (None, scale.dtype):  # The operator rounds dbeta to gamma's dtype.
        scale = scale.float()
    dx, dgamma, dbeta = call("layer_norm_grad_v3", dy, x, rstd, mean, scale)
    return dx, None, None if gamma is None else dgamma, None if ctx.beta_dtype is None else dbeta


torch.library.register_autograd("ascops::layer_norm_v4", _backward, setup_context=_save)

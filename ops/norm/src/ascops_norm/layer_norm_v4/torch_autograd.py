from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, normalized_shape, gamma, beta), (_, mean, rstd) = inputs, output
    ctx.mark_non_differentiable(mean, rstd)
    ctx.save_for_backward(x, rstd, mean, gamma)
    ctx.axes, ctx.has_beta = normalized_shape.shape[0], beta is not None


def _backward(ctx: Any, dy: torch.Tensor, *_: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    x, rstd, mean, gamma = ctx.saved_tensors
    scale = rstd.new_ones(x.shape[-ctx.axes :]) if gamma is None else gamma
    dx, dgamma, dbeta = call("layer_norm_grad_v3", dy, x, rstd, mean, scale)
    return dx, None, None if gamma is None else dgamma, dbeta if ctx.has_beta else None


torch.library.register_autograd("ascops::layer_norm_v4", _backward, setup_context=_save)

from typing import Any

import torch

from ascops import ArgumentError
from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, target, weight), (_, total_weight) = inputs, output
    if weight is not None and weight.requires_grad:
        raise ArgumentError("[NLLLoss] weight has no gradient, so detach it: it requires grad")
    ctx.shape, ctx.attrs = x.shape, keyword_only_inputs
    ctx.mark_non_differentiable(total_weight)
    ctx.save_for_backward(target, weight, total_weight)


def _backward(ctx: Any, y_grad: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    target, weight, total_weight = ctx.saved_tensors
    if weight is None:
        weight = y_grad.new_ones(ctx.shape[int(len(ctx.shape) > 1)])
    x = y_grad.new_zeros(()).expand(ctx.shape)  # Only its shape matters, so it was not kept.
    attrs = ctx.attrs
    if y_grad.dtype != torch.float32 and attrs["reduction"] == "mean":
        # In 16 bits the total is too coarse, and 65,520 positions overflow float16. Scaling the
        # weights by one in float32 leaves a single rounding.
        attrs, wide = attrs | {"reduction": "sum"}, weight.float()
        _, total = call("nll_loss", wide.new_zeros(()).expand(ctx.shape), target, wide, **attrs)
        weight, y_grad = (wide * (y_grad.float() / total)).to(x.dtype), torch.ones_like(y_grad)
    x_grad = call("nll_loss_grad", x, y_grad, target, weight, total_weight, **attrs)
    # PyTorch leaves a trailing None out of the call, and then wants no gradient for it.
    return (x_grad, None, None)[: len(ctx.needs_input_grad)]


torch.library.register_autograd("ascops::nll_loss", _backward, setup_context=_save)

"""The gradient of each weighted cross entropy in PyTorch.

Backward takes the softmax again instead of keeping it. So the gradient is the only new tensor as
large as the logits, and it is rounded once, after any loss scaling.
"""

from typing import Any

import torch

from ascops import ArgumentError
from ascops.torch import call


def register(name: str, gradient: str, differentiable: int = 1) -> None:
    """The operator `gradient` gives those of the first `differentiable` inputs."""

    def save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
        x, target, weight, *_ = inputs
        if weight is not None and weight.requires_grad:
            raise ArgumentError(f"[{name}] weight has no gradient, so detach it: it requires grad")
        ctx.attrs = keyword_only_inputs
        if name != gradient:
            ctx.mark_non_differentiable(*output[1:])
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(x, target, weight)

    def backward(ctx: Any, grad: torch.Tensor | None, *others: Any) -> tuple[Any, ...]:
        if name == gradient and any(each is not None for each in others):
            raise RuntimeError(f"[{name}] there is no second derivative")
        grads = [None] * len(ctx.needs_input_grad)
        if grad is not None:
            mask = (0, *map(int, ctx.needs_input_grad[:differentiable]))
            attrs = ctx.attrs | {"output_mask": mask}
            grads[:differentiable] = call(gradient, *ctx.saved_tensors, grad, **attrs)[1:]
        return tuple(grads)

    torch.library.register_autograd(f"ascops::{name}", backward, setup_context=save)

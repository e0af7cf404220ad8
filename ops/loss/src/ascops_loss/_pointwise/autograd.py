"""Gives a point-wise loss its gradient in PyTorch."""

from typing import Any

import torch

from ascops import ArgumentError
from ascops.torch import call
from ascops_loss._pointwise.operators import PointwiseGrad


def register(name: str, gradient_name: str, gradient: type[PointwiseGrad]) -> None:
    """The names are those in `torch.ops.ascops`."""
    loss, count = gradient.loss, len(gradient.outputs)
    loss_roles, gradient_roles = loss.roles(), gradient.roles()
    shared = {attr.name for attr in loss.attrs} & {attr.name for attr in gradient.attrs}

    def save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
        for role, tensor in zip(loss_roles[count:], inputs[count:], strict=True):
            if tensor is not None and tensor.requires_grad:
                raise ArgumentError(f"[{loss.name}] {role} has no gradient: it requires one")
        ctx.save_for_backward(*inputs)
        ctx.attrs = {key: keyword_only_inputs[key] for key in shared}

    # Autograd itself adds up the gradient of an input that was broadcast.
    def backward(ctx: Any, dout: torch.Tensor) -> Any:
        given = dict(zip(loss_roles, ctx.saved_tensors, strict=True), dout=dout)
        mask = [int(wanted) for wanted in (*ctx.needs_input_grad, False)[:count]]
        tensors = (given[role] for role in gradient_roles)
        gradients = call(gradient_name, *tensors, **ctx.attrs, output_mask=mask)
        return *gradients, *[None] * (len(loss_roles) - count)

    torch.library.register_autograd(f"ascops::{name}", backward, setup_context=save)

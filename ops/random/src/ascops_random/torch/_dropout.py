from typing import Any

import torch
from torch import Tensor

import ascops_random
from ascops import ArgumentError
from ascops.torch import as_tensor, borrow_array, call, require_tensors
from ascops_random.drop_out_v3.torch_autograd import masked
from ascops_random.drop_out_v3_grad.definition import mask_shape
from ascops_random.torch import _eager
from ascops_random.torch._arguments import arranged, draw_seed, memory_order, restored


@torch.fx.wrap
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`torch.nn.functional.dropout`. It keeps one bit of each element for backward."""
    require_tensors("dropout", input=input)
    if not 0 <= p <= 1:
        raise ArgumentError(f"[dropout] p must be from 0 to 1: p is {p}")
    if not training or p == 0:
        return input
    if (y := _eager.dropout(input, p, inplace)) is not None:
        return y
    order = memory_order(input)
    if inplace and not torch.compiler.is_compiling():
        base = input if input._base is None else input._base
        if base.is_leaf and base.requires_grad and torch.is_grad_enabled():
            raise ArgumentError(
                "[dropout] input must be no leaf that requires grad, nor a view of one, "
                "if inplace is True: it is"
            )
        return _InPlace.apply(input, p, order)
    rate, seed = _rate(input, p), draw_seed().to(input.device)
    y, _ = call("drop_out_v3", arranged(input, order), None, rate, seed, seed.new_zeros(2))
    return input.copy_(restored(y, order)) if inplace else restored(y, order)


class Dropout(torch.nn.Dropout):
    """`torch.nn.Dropout` on the DropOutV3 and DropOutV3Grad operators."""

    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training, self.inplace)


def _rate(input: Tensor, p: float) -> Tensor:
    return torch.scalar_tensor(p, dtype=torch.float64, device=input.device)


@torch.library.custom_op("ascops_random::dropout_", mutates_args=("x",))
def _overwrite(x: Tensor, p: float, seed: Tensor) -> Tensor:
    array = borrow_array(x, "input")
    return as_tensor(ascops_random.dropout(array, p, seed=int(seed), out=array)[1])


_overwrite.register_fake(lambda x, p, seed: x.new_empty(mask_shape(x.shape), dtype=torch.uint8))


class _InPlace(torch.autograd.Function):
    """A custom operator that writes to its input cannot have a gradient of its own."""

    @staticmethod
    def forward(ctx: Any, input: Tensor, p: float, order: list[int] | None) -> Tensor:
        mask = _overwrite(arranged(input, order), p, draw_seed())
        ctx.mark_dirty(input)
        ctx.save_for_backward(mask, _rate(input, p))
        ctx.order = order
        return input

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        grad_x = masked(arranged(grad, ctx.order), *ctx.saved_tensors)
        return restored(grad_x, ctx.order), None, None

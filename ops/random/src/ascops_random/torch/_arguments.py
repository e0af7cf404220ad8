"""PyTorch's arguments, as the operators take them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ascops import ArgumentError, DTypeError, ShapeError

SEEDS = -(1 << 63), (1 << 63) - 1


def draw_seed(generator: torch.Generator | None = None) -> Tensor:
    """From PyTorch's generator, whose state `manual_seed`, checkpointing and graphs look after."""
    options = {} if generator is None else {"generator": generator}
    return torch.randint(*SEEDS, (), device="cpu", **options)


def memory_order(tensor: Tensor) -> list[int] | None:
    """Its axes from the outermost in memory, or None if they need no reordering."""
    if tensor.layout is not torch.strided or tensor.is_contiguous():
        return None
    order: list[int] = []
    for axis in range(tensor.ndim):  # torch.compile cannot follow `sorted` on symbolic strides.
        # A broadcast axis has no place of its own.
        outer = [each for each in order if not 0 < tensor.stride(each) < tensor.stride(axis)]
        order.insert(len(outer), axis)
    return order


def arranged(tensor: Tensor, order: list[int] | None) -> Tensor:
    return tensor if order is None else tensor.permute(order)


def restored(tensor: Tensor, order: list[int] | None) -> Tensor:
    """The way back from `arranged`."""
    return tensor if order is None else tensor.permute([order.index(i) for i in range(len(order))])


def check_device(device: torch.device | str | None) -> None:
    if device is not None and torch.device(device).type != "cpu":
        raise ArgumentError(f"device must be the CPU: device is {device}")


def asked_dtype(dtype: torch.dtype | None, out: Tensor | None) -> torch.dtype | None:
    if out is not None and dtype not in (None, out.dtype):
        raise DTypeError(f"out must have the dtype asked for: out is {out.dtype}, dtype is {dtype}")
    return dtype if out is None else out.dtype


def check_out(out: Tensor | None, size: Sequence[int]) -> None:
    if out is not None and out.numel() and out.shape != tuple(size):
        raise ShapeError(
            f"out must be empty or have the result's shape, {tuple(size)}: "
            f"out is {tuple(out.shape)}"
        )

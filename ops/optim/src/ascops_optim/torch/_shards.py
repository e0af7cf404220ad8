"""Under FSDP2 a parameter is a DTensor, and each process steps the part that it holds."""

import torch

from ascops import ArgumentError, Array
from ascops.torch import borrow_array

_PLAIN = (torch.Tensor, torch.nn.Parameter)


def is_distributed(tensor: torch.Tensor) -> bool:
    """Without importing DTensor, which is slow."""
    return type(tensor) not in _PLAIN and hasattr(tensor, "device_mesh")


def borrow_shard(tensor: torch.Tensor, param: torch.Tensor, name: str) -> Array:
    """This process's elements of a tensor, which must be the same ones as the parameter's."""
    if type(tensor) in _PLAIN and type(param) in _PLAIN:
        return borrow_array(tensor, name)
    if (place := _place(tensor)) != _place(param):
        raise ArgumentError(
            f"{name} must be distributed as its parameter is, {_place(param)}: it is {place}"
        )
    if not is_distributed(tensor):
        return borrow_array(tensor, name)
    if any(each.is_partial() for each in tensor.placements):
        raise ArgumentError(f"{name} must be sharded or replicated: it is {tensor.placements}")
    return borrow_array(tensor.to_local(), name)


def _place(tensor: torch.Tensor) -> object:
    return (tensor.device_mesh, tensor.placements) if is_distributed(tensor) else "in one piece"

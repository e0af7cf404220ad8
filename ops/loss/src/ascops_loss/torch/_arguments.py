"""What the losses share."""

import torch

from ascops import ArgumentError, DTypeError
from ascops.front import shown

_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)


def check_reduction(function: str, reduction: str, **legacy: bool | None) -> None:
    if reduction not in ("none", "mean", "sum"):
        raise ArgumentError(
            f"[{function}] reduction must be 'none', 'mean' or 'sum': "
            f"reduction is {shown(reduction)}"
        )
    for name, value in legacy.items():
        if value is not None:
            raise ArgumentError(
                f"[{function}] {name} is not supported, so pass reduction: {name} is {shown(value)}"
            )


def as_indices(function: str, name: str, tensor: torch.Tensor) -> torch.Tensor:
    if tensor.dtype not in _INTEGERS:
        raise DTypeError(f"[{function}] {name} must hold integers: {name} is {tensor.dtype}")
    return tensor.long()


def check_floats(function: str, name: str, tensor: torch.Tensor) -> None:
    if tensor.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise DTypeError(
            f"[{function}] {name} must be float32, float16 or bfloat16: {name} is {tensor.dtype}; "
            f"cast it with {name}.float()"
        )


def result_dtype(function: str, name: str, tensor: torch.Tensor) -> torch.dtype:
    """Under autocast, losses are float32."""
    check_floats(function, name, tensor)
    return torch.float32 if torch.is_autocast_enabled("cpu") else tensor.dtype

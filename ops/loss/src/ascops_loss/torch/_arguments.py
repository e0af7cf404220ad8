"""What the losses share."""

import torch

from ascops import ArgumentError, DTypeError
from ascops.front import shown
from ascops_loss._shared.nll import REDUCTION

_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)


def check_reduction(reduction: str, **legacy: bool | None) -> None:
    REDUCTION.check(reduction)
    for name, value in legacy.items():
        if value is not None:
            raise ArgumentError(
                f"{name} is not supported, so pass reduction: {name} is {shown(value)}"
            )


def as_indices(name: str, tensor: torch.Tensor) -> torch.Tensor:
    if tensor.dtype not in _INTEGERS:
        raise DTypeError(f"{name} must hold integers: {name} is {tensor.dtype}")
    return tensor.long()


def check_floats(name: str, tensor: torch.Tensor) -> None:
    if tensor.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise DTypeError(
            f"{name} must be float32, float16 or bfloat16: {name} is {tensor.dtype}; "
            f"cast it with {name}.float()"
        )


def result_dtype(name: str, tensor: torch.Tensor) -> torch.dtype:
    """Under autocast, losses are float32."""
    check_floats(name, tensor)
    return torch.float32 if torch.is_autocast_enabled("cpu") else tensor.dtype

"""What the losses share."""

import torch
from torch.nn._reduction import legacy_get_string

from ascops import ArgumentError, DTypeError
from ascops.front import shown
from ascops_loss._shared.nll import REDUCTION

_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)


def check_reduction(
    reduction: str, size_average: bool | None = None, reduce: bool | None = None
) -> str:
    """The reduction, which PyTorch's two deprecated arguments override, with its warning."""
    if size_average is None and reduce is None:
        return str(REDUCTION.check(reduction))
    for name, value in (("size_average", size_average), ("reduce", reduce)):
        if not isinstance(value, int | None):
            raise ArgumentError(f"{name} must be a bool or None: {name} is {shown(value)}")
    return str(legacy_get_string(size_average, reduce))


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

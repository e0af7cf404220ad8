"""PyTorch's arguments, as the operators take them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ascops import DTypeError, ShapeError
from ascops.front import shown
from ascops.torch import Data, attempt

# For each rank, the operators' format and PyTorch's for the same order in memory.
_CHANNELS_LAST = {4: ("NHWC", torch.channels_last), 5: ("NDHWC", torch.channels_last_3d)}
_MOST_KEPT_CHANNELS = 1 << 16


def check_row(
    function: str, input: Tensor, normalized_shape: Sequence[int], **parameters: Tensor | None
) -> None:
    if not isinstance(normalized_shape, tuple | list):
        raise ShapeError(
            f"[{function}] normalized_shape must be a tuple: it is {shown(normalized_shape)}"
        )
    row = tuple(normalized_shape)
    for name, tensor in parameters.items():
        if tensor is not None and tensor.shape != row:
            raise ShapeError(
                f"[{function}] {name} must have normalized_shape, {shown(row)}: "
                f"{name} is {tuple(tensor.shape)}"
            )
    if input.shape[-len(row) :] != row:
        raise ShapeError(
            f"[{function}] input must end in normalized_shape, {shown(row)}: "
            f"input is {tuple(input.shape)}"
        )


def float32(function: str, name: str, tensor: Tensor) -> Tensor:
    if not tensor.is_floating_point():
        raise DTypeError(f"[{function}] {name} must be a real float: {name} is {tensor.dtype}")
    return tensor.float()


def affine(
    function: str, input: Tensor, weight: Tensor | None, bias: Tensor | None
) -> tuple[Tensor, Tensor]:
    """A weight and a bias for each channel of `input`."""
    if input.ndim < 2:
        raise ShapeError(f"[{function}] input must be [N, C, ...]: input is {tuple(input.shape)}")
    channels = input.shape[1]
    return (
        input.new_ones(channels, dtype=torch.float32)
        if weight is None
        else float32(function, "weight", weight),
        input.new_zeros(channels, dtype=torch.float32)
        if bias is None
        else float32(function, "bias", bias),
    )


def attempt_channels(
    operator: str, input: Any, weight: object, bias: object, *others: object, **attrs: Any
) -> Tensor | None:
    """`attempt` for a contiguous [N, C, ...]. Its operator makes the layer's other checks."""
    if torch.compiler.is_compiling() or type(input) is not Tensor or input.is_nested:
        return None
    if input.ndim < 2 or input.layout is not torch.strided or not input.is_contiguous():
        return None
    if weight is None and bias is None and input.shape[1] <= _MOST_KEPT_CHANNELS:
        weight, bias = _identity(input.shape[1])
    elif weight is None or bias is None:
        return None
    return attempt(operator, input, weight, bias, *others, **attrs)


@functools.lru_cache(maxsize=16)
def _identity(channels: int) -> tuple[Data, Data]:
    return Data(np.ones(channels, np.float32)), Data(np.zeros(channels, np.float32))


def as_it_lies(input: Tensor) -> tuple[Tensor, str]:
    """A view of [N, C, ...] that needs no copy if the channels are last, and its format."""
    if input.ndim in _CHANNELS_LAST and not input.is_contiguous():
        format, memory_format = _CHANNELS_LAST[input.ndim]
        if input.is_contiguous(memory_format=memory_format):
            return input.movedim(1, -1), format
    return input, "ND"


def channels_second(y: Tensor, format: str) -> Tensor:
    """The way back from `as_it_lies`."""
    return y if format == "ND" else y.movedim(-1, 1)

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ascops import ShapeError
from ascops.torch import call, require_tensors
from ascops_conv._functions.layers import Attrs, attributes, in_own_words, transposed_shape
from ascops_conv.conv2d_v2.torch_autograd import TRANSPOSED

Steps = int | Sequence[int]

_direct = in_own_words(x="input", filter="weight")


# torch.compile cannot read the shared checks, but it can run them on symbolic sizes.
@torch.compiler.allow_in_graph
@torch.fx.wrap
@_direct
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
) -> Tensor:
    """`torch.nn.functional.conv1d`."""
    x, w, bias = _operands("conv1d", 3, input, weight, bias)
    attrs = attributes(1, *fixed((stride, padding, dilation, groups)), "NCHW", "NCHW")
    y: Tensor = call("conv2d_v2", x.unsqueeze(2).contiguous(), w.unsqueeze(2), bias, **attrs)
    return y.squeeze(2 if input.ndim == 3 else (0, 2))


@torch.compiler.allow_in_graph
@torch.fx.wrap
@_direct
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
) -> Tensor:
    """`torch.nn.functional.conv2d`. The result is channels-last if `input` or `weight` is."""
    x, w, bias = _operands("conv2d", 4, input, weight, bias)
    x, w, attrs = _as_they_lie(x, w, stride, padding, dilation, groups)
    return _result(call("conv2d_v2", x, w, bias, **attrs), input, attrs)


@torch.compiler.allow_in_graph
@torch.fx.wrap
@in_own_words(filter="weight", out_backprop="input", x="the result", input_size="the result")
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Steps = 1,
    padding: Steps = 0,
    output_padding: Steps = 0,
    groups: int = 1,
    dilation: Steps = 1,
) -> Tensor:
    """`torch.nn.functional.conv_transpose2d`. The result lies as that of `conv2d` does."""
    x, w, bias = _operands("conv_transpose2d", 4, input, weight, bias)
    x, w, attrs = _as_they_lie(x, w, stride, padding, dilation, groups)
    shape, attrs = transposed_shape(tuple(x.shape), tuple(w.shape), fixed(output_padding), attrs)
    return _result(TRANSPOSED(x, w, bias, shape, **attrs), input, attrs)


def fixed(value: Any) -> Any:
    """torch.compile may make any int symbolic, and an attribute cannot be."""
    if isinstance(value, tuple | list):
        return tuple(map(fixed, value))
    return int(value) if isinstance(value, torch.SymInt) else value


def _operands(
    function: str, rank: int, input: Tensor, weight: Tensor, bias: Tensor | None
) -> tuple[Tensor, Tensor, Tensor | None]:
    """With a batch, and in the dtype that autocast asks for."""
    require_tensors(function, ("bias",), input=input, weight=weight, bias=bias)
    if input.ndim not in (rank - 1, rank) or weight.ndim != rank:
        raise ShapeError(
            f"weight must have rank {rank}, and input that or, with no batch, {rank - 1}: "
            f"input is {tuple(input.shape)}, weight is {tuple(weight.shape)}"
        )
    if torch.is_autocast_enabled("cpu"):
        input, weight = _narrow(input), _narrow(weight)
        bias = bias if bias is None else _narrow(bias)
    return input if input.ndim == rank else input.unsqueeze(0), weight, bias


def _narrow(tensor: Tensor) -> Tensor:
    eligible = tensor.is_floating_point() and tensor.dtype != torch.float64
    return tensor.to(torch.get_autocast_dtype("cpu")) if eligible else tensor


def _as_they_lie(x: Tensor, w: Tensor, *window: Any) -> tuple[Tensor, Tensor, Attrs]:
    """Views in the order of memory, and the attributes that say which that is."""
    order = filters = "NCHW"
    if is_channels_last(w):
        w, order, filters = w.movedim(1, -1), "NHWC", "NHWC"
    if order == "NHWC" or is_channels_last(x):
        x, order = x.movedim(1, -1), "NHWC"
    # One copy, if any, serves both directions.
    return x.contiguous(), w, attributes(2, *fixed(window), order, filters)


def is_channels_last(tensor: Tensor) -> bool:
    return not tensor.is_contiguous() and tensor.stride(1) == 1 and tensor.shape[1] > 1


def _result(y: Tensor, input: Tensor, attrs: Attrs) -> Tensor:
    y = y if attrs["data_format"] == "NCHW" else y.movedim(-1, 1)
    return y if input.ndim == 4 else y.squeeze(0)


def _padded(module: Any, input: Tensor) -> tuple[Tensor, Any]:
    """The input and the zeros to put around it. Any other mode is a copy, as in PyTorch."""
    if module.padding_mode == "zeros":
        return input, module.padding
    sides = module._reversed_padding_repeated_twice
    return torch.nn.functional.pad(input, sides, mode=module.padding_mode), 0


class Conv1d(torch.nn.Conv1d):
    """`torch.nn.Conv1d` on Conv2DV2 and its gradients' operators."""

    def forward(self, input: Tensor) -> Tensor:
        x, padding = _padded(self, input)
        return conv1d(x, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)


class Conv2d(torch.nn.Conv2d):
    """`torch.nn.Conv2d` on Conv2DV2 and its gradients' operators."""

    def forward(self, input: Tensor) -> Tensor:
        x, padding = _padded(self, input)
        return conv2d(x, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)


class ConvTranspose2d(torch.nn.ConvTranspose2d):
    """`torch.nn.ConvTranspose2d` on Conv3DBackpropInputV2 and its gradients' operators."""

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        window = self.stride, self.padding
        extra = self._output_padding(
            input, output_size, *window, self.kernel_size, 2, self.dilation
        )
        return conv_transpose2d(
            input, self.weight, self.bias, *window, extra, self.groups, self.dilation
        )

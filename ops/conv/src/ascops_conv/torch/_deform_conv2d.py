from typing import Any

import numpy as np
import torch

from ascops import ArgumentError, DTypeError
from ascops.front import named
from ascops.torch import call, require_tensors
from ascops_conv._functions.problem import Pair, Problem, common_dtype, present
from ascops_conv.torch._convolution import fixed

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)


# torch.compile cannot read the shared checks, but it can run them on symbolic sizes.
@torch.compiler.allow_in_graph
@named
def deform_conv2d(
    input: torch.Tensor,
    offset: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    mask: torch.Tensor | None = None,
) -> torch.Tensor:
    """`torchvision.ops.deform_conv2d`: our sampling kernel, then Conv2DV2 over its samples.

    It is computed in float32, under autocast too, and rounded once to the dtype of `input`.
    """
    tensors = present(input=input, offset=offset, weight=weight, bias=bias, mask=mask)
    _check_dtypes(tensors)
    problem = Problem.of(tensors, fixed(stride), fixed(padding), fixed(dilation))
    geometry = problem.geometry
    (top, left), kernel, groups = geometry.before, fixed(geometry.kernel), int(geometry.groups)
    taps = groups * kernel[0] * kernel[1]
    with torch.autocast("cpu", enabled=False):
        dy, dx = offset.float().movedim(1, -1).unflatten(-1, (taps, 2)).unbind(-1)
        masks = torch.ones_like(dx) if mask is None else mask.float().movedim(1, -1)
        samples = call(
            "deformable_offsets",
            input.float().movedim(1, -1).contiguous(),  # Once, for both directions.
            torch.cat([dx, dy, masks], -1),
            strides=(1, *geometry.stride, 1),
            pads=(top, top, left, left),
            ksize=kernel,
            dilations=(1, *geometry.dilation, 1),
            deformable_groups=groups,
        )
        result = _multiply(weight.float(), bias if bias is None else bias.float(), samples, problem)
    return result.to(input.dtype)


def _multiply(
    weight: torch.Tensor, bias: torch.Tensor | None, samples: torch.Tensor, problem: Problem
) -> torch.Tensor:
    """A 1 x 1 convolution over each pixel's samples. A strided one would limit the kernel to 63."""
    (images, filters, height, width), groups = problem.shape, int(problem.weight_groups)
    _, channels, rows, columns = weight.shape
    depth = rows * columns * channels
    if filters == 0:  # Conv2DV2 needs one. The operands stay in the graph, with gradients of 0.
        nothing = sum(each[:0].sum() for each in (weight, bias, samples) if each is not None)
        return samples.new_zeros(problem.shape) + nothing
    windows = samples.view(images, height, rows, width, columns, groups, channels)
    x = windows.permute(0, 1, 3, 5, 2, 4, 6).reshape(images, height, width, groups * depth)
    flat = weight.movedim(1, -1).reshape(filters, 1, 1, depth)
    formats = {"data_format": "NHWC", "filter_format": "NHWC"}
    y: torch.Tensor = call(
        "conv2d_v2", x, flat, bias, strides=(1, 1, 1, 1), groups=groups, **formats
    )
    return y.movedim(-1, 1).contiguous()


def _check_dtypes(tensors: dict[str, Any]) -> None:
    require_tensors("deform_conv2d", **tensors)
    dtypes = {name: tensor.dtype for name, tensor in tensors.items()}
    for name, dtype in dtypes.items():
        if dtype not in _FLOATS:
            raise DTypeError(f"{name} must be float32, float16 or bfloat16: {name} is {dtype}")
    if not torch.is_autocast_enabled("cpu"):
        common_dtype(dtypes)


class Deforming(torch.nn.Module):
    """A `forward` on the DeformableOffsets operator, for torchvision's attributes."""

    def forward(
        self, input: torch.Tensor, offset: torch.Tensor, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        return deform_conv2d(
            input, offset, self.weight, self.bias, self.stride, self.padding, self.dilation, mask
        )


class DeformConv2d(Deforming):
    """`torchvision.ops.DeformConv2d`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Pair,
        stride: Pair = 1,
        padding: Pair = 0,
        dilation: Pair = 1,
        groups: int = 1,
        bias: bool = True,
    ) -> None:
        super().__init__()
        for name, channels in (("in_channels", in_channels), ("out_channels", out_channels)):
            if groups < 1 or channels < 1 or channels % groups:
                raise ArgumentError(
                    f"[DeformConv2d] {name} must be a positive multiple of groups: "
                    f"{name} is {channels}, groups is {groups}"
                )
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.padding, self.dilation = (
            (each, each) if isinstance(each, int | np.integer) else each
            for each in (kernel_size, stride, padding, dilation)
        )
        self.weight = torch.nn.Parameter(
            torch.empty(out_channels, in_channels // groups, *self.kernel_size)
        )
        self.register_parameter(
            "bias", torch.nn.Parameter(torch.empty(out_channels)) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the parameters as `torch.nn.Conv2d` does."""
        bound = self.weight[0].numel() ** -0.5
        for parameter in (self.weight, self.bias):
            if parameter is not None:
                torch.nn.init.uniform_(parameter, -bound, bound)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}, padding={self.padding}, dilation={self.dilation}, "
            f"groups={self.groups}, bias={self.bias is not None}"
        )

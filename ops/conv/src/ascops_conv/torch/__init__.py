"""Replacements for PyTorch's convolutions, and torchvision's deformable one."""

from ascops_conv.torch._convolution import (
    Conv1d,
    Conv2d,
    ConvTranspose2d,
    conv1d,
    conv2d,
    conv_transpose2d,
)
from ascops_conv.torch._deform_conv2d import DeformConv2d, deform_conv2d

__all__ = [
    "Conv1d",
    "Conv2d",
    "ConvTranspose2d",
    "DeformConv2d",
    "conv1d",
    "conv2d",
    "conv_transpose2d",
    "deform_conv2d",
]

"""Convolutions, plain, transposed and deformable, as functions of NumPy arrays."""

from ascops_conv._functions.convolution import (
    conv1d,
    conv1d_grad,
    conv2d,
    conv2d_grad,
    conv_transpose2d,
    conv_transpose2d_grad,
)
from ascops_conv._functions.deform_conv2d import deform_conv2d

__all__ = [
    "conv1d",
    "conv1d_grad",
    "conv2d",
    "conv2d_grad",
    "conv_transpose2d",
    "conv_transpose2d_grad",
    "deform_conv2d",
]

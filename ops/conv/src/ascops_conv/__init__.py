"""Deformable convolution, as functions of NumPy arrays."""

from ascops_conv._functions.deform_conv2d import deform_conv2d

__all__ = ["deform_conv2d"]

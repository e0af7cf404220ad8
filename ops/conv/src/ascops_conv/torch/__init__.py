"""Replacements for torchvision's deformable convolution."""

from ascops_conv.torch._deform_conv2d import DeformConv2d, deform_conv2d

__all__ = ["DeformConv2d", "deform_conv2d"]

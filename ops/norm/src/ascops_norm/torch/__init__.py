"""Replacements for PyTorch's normalisation layers and functions."""

from ascops_norm.torch._batch_norm import BatchNorm1d, BatchNorm2d, BatchNorm3d, batch_norm
from ascops_norm.torch._clipping import clip_grad_norm_
from ascops_norm.torch._group_norm import (
    GroupNorm,
    InstanceNorm1d,
    InstanceNorm2d,
    InstanceNorm3d,
    group_norm,
    instance_norm,
)
from ascops_norm.torch._layer_norm import LayerNorm, layer_norm
from ascops_norm.torch._rms_norm import RMSNorm, add_rms_norm, rms_norm

__all__ = [
    "BatchNorm1d",
    "BatchNorm2d",
    "BatchNorm3d",
    "GroupNorm",
    "InstanceNorm1d",
    "InstanceNorm2d",
    "InstanceNorm3d",
    "LayerNorm",
    "RMSNorm",
    "add_rms_norm",
    "batch_norm",
    "clip_grad_norm_",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "rms_norm",
]

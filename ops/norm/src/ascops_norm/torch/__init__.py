"""Replacements for PyTorch's normalisation layers and functions."""

from ascops_norm.torch._batch_norm import BatchNorm1d, BatchNorm2d, BatchNorm3d, batch_norm
from ascops_norm.torch._rms_norm import RMSNorm, rms_norm

__all__ = ["BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "RMSNorm", "batch_norm", "rms_norm"]

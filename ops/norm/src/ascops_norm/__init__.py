"""Normalisation operators, as functions of NumPy arrays."""

from ascops_norm._functions.batch_norm import bn_infer
from ascops_norm._functions.cast import cast
from ascops_norm._functions.rms_norm import add_rms_norm, rms_norm, rms_norm_grad

__all__ = ["add_rms_norm", "bn_infer", "cast", "rms_norm", "rms_norm_grad"]

"""Normalisation operators, as functions of NumPy arrays."""

from ascops_norm._functions import add_rms_norm, bn_infer, cast, rms_norm, rms_norm_grad

__all__ = ["add_rms_norm", "bn_infer", "cast", "rms_norm", "rms_norm_grad"]

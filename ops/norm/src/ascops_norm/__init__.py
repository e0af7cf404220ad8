"""Normalisation operators, as functions of NumPy arrays."""

from ascops_norm._functions import bn_infer, cast, rms_norm

__all__ = ["bn_infer", "cast", "rms_norm"]

"""Normalisation operators, as functions of NumPy arrays."""

from ascops_norm._functions.batch_norm import batch_norm, batch_norm_grad, bn_infer
from ascops_norm._functions.cast import cast
from ascops_norm._functions.group_norm import group_norm, group_norm_grad
from ascops_norm._functions.layer_norm import layer_norm, layer_norm_grad
from ascops_norm._functions.lp_norm import clip_by_total_norm, lp_norm, lp_norm_grad
from ascops_norm._functions.rms_norm import add_rms_norm, rms_norm, rms_norm_grad

__all__ = [
    "add_rms_norm",
    "batch_norm",
    "batch_norm_grad",
    "bn_infer",
    "cast",
    "clip_by_total_norm",
    "group_norm",
    "group_norm_grad",
    "layer_norm",
    "layer_norm_grad",
    "lp_norm",
    "lp_norm_grad",
    "rms_norm",
    "rms_norm_grad",
]

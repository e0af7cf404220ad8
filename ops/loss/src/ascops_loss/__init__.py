"""Losses with PyTorch's arguments, as functions of NumPy arrays."""

from ascops_loss._functions.cross_entropy import cross_entropy, cross_entropy_and_grad
from ascops_loss._functions.ctc_loss import ctc_loss, ctc_loss_and_grad
from ascops_loss._functions.nll_loss import nll_loss, nll_loss_and_grad

__all__ = [
    "cross_entropy",
    "cross_entropy_and_grad",
    "ctc_loss",
    "ctc_loss_and_grad",
    "nll_loss",
    "nll_loss_and_grad",
]

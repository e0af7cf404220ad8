"""Losses with PyTorch's arguments, as functions of NumPy arrays."""

from ascops_loss._functions.cross_entropy import cross_entropy, cross_entropy_and_grad
from ascops_loss._functions.ctc_loss import ctc_loss, ctc_loss_and_grad
from ascops_loss._functions.nll_loss import nll_loss, nll_loss_and_grad
from ascops_loss._functions.pointwise import (
    binary_cross_entropy,
    binary_cross_entropy_and_grad,
    binary_cross_entropy_with_logits,
    binary_cross_entropy_with_logits_and_grad,
    huber_loss,
    huber_loss_and_grad,
    kl_div,
    kl_div_and_grad,
    l1_loss,
    l1_loss_and_grad,
    mse_loss,
    mse_loss_and_grad,
    smooth_l1_loss,
    smooth_l1_loss_and_grad,
)

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_and_grad",
    "binary_cross_entropy_with_logits",
    "binary_cross_entropy_with_logits_and_grad",
    "cross_entropy",
    "cross_entropy_and_grad",
    "ctc_loss",
    "ctc_loss_and_grad",
    "huber_loss",
    "huber_loss_and_grad",
    "kl_div",
    "kl_div_and_grad",
    "l1_loss",
    "l1_loss_and_grad",
    "mse_loss",
    "mse_loss_and_grad",
    "nll_loss",
    "nll_loss_and_grad",
    "smooth_l1_loss",
    "smooth_l1_loss_and_grad",
]

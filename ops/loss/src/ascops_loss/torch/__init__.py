"""Replacements for the losses in `torch.nn.functional`."""

from ascops_loss.torch._classes import cross_entropy, nll_loss
from ascops_loss.torch._ctc import ctc_loss

__all__ = ["cross_entropy", "ctc_loss", "nll_loss"]

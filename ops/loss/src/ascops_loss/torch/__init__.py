"""Replacements for the losses in `torch.nn` and `torch.nn.functional`."""

from ascops_loss.torch._classes import CrossEntropyLoss, NLLLoss, cross_entropy, nll_loss
from ascops_loss.torch._ctc import CTCLoss, ctc_loss

__all__ = ["CTCLoss", "CrossEntropyLoss", "NLLLoss", "cross_entropy", "ctc_loss", "nll_loss"]

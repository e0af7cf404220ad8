"""What `ascops.torch.swap` may replace: each module that has the name of one of PyTorch's."""

import torch

from ascops.torch import Replacement
from ascops_loss import torch as ours

REPLACEMENTS = tuple(
    Replacement(getattr(torch.nn, name), getattr(ours, name))
    for name in ours.__all__
    if name.endswith("Loss")
)

"""The optimizers, as `torch.optim.Optimizer`s."""

from ascops_optim.torch._came import CAME
from ascops_optim.torch._momentum import KerasMomentum, RMSProp

__all__ = ["CAME", "KerasMomentum", "RMSProp"]

"""The optimizers, as `torch.optim.Optimizer`s."""

from ascops_optim.torch._adam import Adam, AdamW
from ascops_optim.torch._came import CAME
from ascops_optim.torch._momentum import KerasMomentum, RMSProp
from ascops_optim.torch._sgd import SGD

__all__ = ["CAME", "SGD", "Adam", "AdamW", "KerasMomentum", "RMSProp"]

"""Replacements for PyTorch's dropout and random functions."""

from ascops_random.torch._dropout import Dropout, dropout
from ascops_random.torch._normal import normal
from ascops_random.torch._samplers import bernoulli, multinomial, normal_, rand, uniform_

__all__ = [
    "Dropout",
    "bernoulli",
    "dropout",
    "multinomial",
    "normal",
    "normal_",
    "rand",
    "uniform_",
]

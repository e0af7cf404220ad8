"""Stateless random sampling and dropout, as functions of NumPy arrays."""

from ascops_random._functions.dropout import dropout, dropout_grad
from ascops_random._functions.normal import normal
from ascops_random._functions.samplers import bernoulli, multinomial, uniform

__all__ = ["bernoulli", "dropout", "dropout_grad", "multinomial", "normal", "uniform"]

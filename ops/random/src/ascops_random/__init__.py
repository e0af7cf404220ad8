"""Stateless random sampling, as functions of NumPy arrays."""

from ascops_random._functions import normal

__all__ = ["normal"]

"""Stateless random sampling, as functions of NumPy arrays."""

from ascops_random._functions.normal import normal

__all__ = ["normal"]

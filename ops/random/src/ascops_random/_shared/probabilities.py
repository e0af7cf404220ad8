"""Checks of floats that must lie between 0 and a limit."""

import functools

import numpy as np

from ascops import ArgumentError, Array, DType
from ascops.front import surely_within


def check_range(name: str, values: Array, most: float, rule: str) -> None:
    if surely_within(values, 0, most) or (values.size == 1 and 0 <= values.item() <= most):
        return
    # As integers, which NumPy compares far sooner, all from 0 to the limit come first.
    if as_bits(values).max(initial=0) <= _bits_of(most, values.dtype):
        return
    with np.errstate(invalid="ignore"):
        good = (values >= 0) & (values <= most)  # It may have been -0.
    if not good.all():
        index = np.unravel_index(np.argmin(good), values.shape)
        where = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise ArgumentError(f"{name} must be {rule}: {where} is {values[index]}")


def check_probabilities(name: str, values: Array) -> None:
    check_range(name, values, 1.0, "from 0 to 1")


def as_bits(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


@functools.cache
def _bits_of(value: float, dtype: DType) -> int:
    return int(as_bits(np.array(value, dtype)))

"""Checks of floats that must lie between 0 and a limit."""

import functools

import numpy as np

from ascops import ArgumentError, Array, DType
from ascops.front import surely_within

_FEW = 4096  # Up to here `max` is slow to start, and beyond it `argmax` may copy much.


def check_range(name: str, values: Array, most: float, rule: str) -> None:
    if surely_within(values, 0, most) or (values.size == 1 and 0 <= values.item() <= most):
        return
    if values.size == 0:
        return
    if 0 in values.strides:  # Skip its repeats.
        values = values[(*(slice(None if step else 1) for step in values.strides), ...)]
    if values.dtype.isnative:
        # As integers, which NumPy compares far sooner, all from 0 to the limit come first.
        bits = as_bits(values)
        largest = bits.item(bits.argmax()) if values.size <= _FEW else bits.max()
        if largest <= _bits_of(most, values.dtype):
            return
    with np.errstate(invalid="ignore"):
        if values.min() >= 0 and values.max() <= most:  # There may have been a -0.
            return
        index = np.unravel_index(np.argmin((values >= 0) & (values <= most)), values.shape)
    where = f"{name}[{', '.join(map(str, index))}]" if index else name
    raise ArgumentError(f"{name} must be {rule}: {where} is {values[index]}")


def check_probabilities(name: str, values: Array) -> None:
    check_range(name, values, 1.0, "from 0 to 1")


def as_bits(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


@functools.cache
def _bits_of(value: float, dtype: DType) -> int:
    return int(as_bits(np.array(value, dtype)))

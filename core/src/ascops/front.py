"""For front functions that check or copy their arguments before they call an operator."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from ascops._arguments import plain_array
from ascops._declaration import is_integer
from ascops._errors import ArgumentError, AscopsError, out_of_memory, shown
from ascops._forks import cached
from ascops._memory import require_memory
from ascops._native import empty, kinds, surely_within
from ascops._overlap import check_writes
from ascops._tensors import Array, as_shape

__all__ = [
    "KindCache",
    "as_shape",
    "blame",
    "cached",
    "empty",
    "is_integer",
    "kinds",
    "named",
    "plain_array",
    "require_memory",
    "shown",
    "surely_within",
    "writeable_array",
]

P = ParamSpec("P")
R = TypeVar("R")

_MOST_KINDS = 256


class KindCache(dict[bytes | None, R]):
    """What a front function has worked out for a kind of call, under its key from `kinds`."""

    def keep(self, key: bytes | None, value: R) -> R:
        if len(self) >= _MOST_KINDS:
            self.clear()
        if key is not None:
            self[key] = value
        return value


def writeable_array(name: str, value: object) -> Array:
    """`plain_array`, for one that is to be written."""
    if not isinstance(value, np.ndarray):
        raise ArgumentError(f"{name} must be a NumPy array: {name} is {shown(value)}")
    array = plain_array(name, value)
    check_writes({name: array}, [name], ())
    return array


def blame(function: str, error: AscopsError | MemoryError) -> AscopsError:
    """The error to raise in that function's name."""
    if isinstance(error, MemoryError):
        return out_of_memory(function, error)
    error.operator = function
    return error


def named(function: Callable[P, R]) -> Callable[P, R]:
    """Put the function's name on its errors, among which is an allocation that failed."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except (AscopsError, MemoryError) as error:
            raise blame(function.__name__, error) from error.__cause__

    return wrapper

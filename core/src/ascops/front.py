"""For front functions that check or copy their arguments before they call an operator."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ascops._arguments import plain_array
from ascops._declaration import is_integer
from ascops._errors import AscopsError, out_of_memory, shown
from ascops._forks import cached
from ascops._memory import require_memory
from ascops._native import empty, kinds

__all__ = [
    "cached",
    "empty",
    "is_integer",
    "kinds",
    "named",
    "plain_array",
    "require_memory",
    "shown",
]

P = ParamSpec("P")
R = TypeVar("R")


def named(function: Callable[P, R]) -> Callable[P, R]:
    """Put the function's name on its errors, among which is an allocation that failed."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except AscopsError as error:
            error.operator = function.__name__
            raise
        except MemoryError as error:
            raise out_of_memory(function.__name__, error) from None

    return wrapper

"""The rules for options. Each takes a name and a value, and gives the value in a plain type.

The operators hold their scalars to no rule, since on a card those are tensors that the host cannot
read. So the front functions and the PyTorch optimizers do, before a NaN can ruin a parameter.
"""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ascops import FLOATS, ArgumentError
from ascops.front import shown

Rule = Callable[[str, Any], Any]

_LARGEST = float(np.finfo(np.float32).max)


def amount(name: str, value: Any) -> float:
    if not 0 <= (number := value if type(value) is float else _as_float(value)) <= _LARGEST:
        raise refusal(name, f"a number from 0 to {_LARGEST:.2g}", value)
    return number


def fraction(name: str, value: Any) -> float:
    if not 0 <= (number := value if type(value) is float else _as_float(value)) <= 1:
        raise refusal(name, "a number from 0 to 1", value)
    return number


def below_one(name: str, value: Any) -> float:
    if not 0 <= (number := value if type(value) is float else _as_float(value)) < 1:
        raise refusal(name, "a number from 0, and below 1", value)
    return number


def threshold(name: str, value: Any) -> float:
    if not (number := value if type(value) is float else _as_float(value)) > 0:
        raise refusal(name, "a positive number", value)
    return number if number <= _LARGEST else math.inf


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise refusal(name, "True or False", value)
    return bool(value)


def off(name: str, value: Any) -> None:
    if value:
        raise refusal(name, "left off, since it is not supported", value)


def ignored(name: str, value: Any) -> None:
    """For PyTorch's choice among its own implementations."""
    if value is not None:
        flag(name, value)


def several(count: int, rule: Rule) -> Callable[[str, Any], list[float]]:
    def check(name: str, values: Any) -> list[float]:
        if not (isinstance(values, (tuple, list)) and len(values) == count):
            raise refusal(name, f"a tuple of {count} numbers", values)
        return [rule(f"{name}[{i}]", value) for i, value in enumerate(values)]

    return check


def refusal(name: str, rule: str, value: object) -> ArgumentError:
    return ArgumentError(f"{name} must be {rule}: {name} is {shown(value)}")


def _as_float(value: Any) -> float:
    """NaN, which passes no comparison, for what is not one number that a float can hold."""
    if isinstance(value, np.ndarray | np.generic):
        is_number = value.dtype.kind in "fiu" or value.dtype in FLOATS
        is_plain = not isinstance(value, np.ma.MaskedArray)
        return float(value.item()) if is_number and is_plain and value.size == 1 else math.nan
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan

"""The rules for a parameter group's options. Each gives the value as a kernel takes it."""

import numbers
from collections.abc import Callable
from typing import Any

import torch

from ascops import ArgumentError
from ascops.front import shown

Rule = Callable[[str, Any], Any]

_LARGEST = torch.finfo(torch.float32).max


def amount(name: str, value: Any) -> float:
    return _number(name, value, "a finite number, 0 or more", lambda x: 0 <= x <= _LARGEST)


def fraction(name: str, value: Any) -> float:
    return _number(name, value, "a number from 0 to 1", lambda x: 0 <= x <= 1)


def positive(name: str, value: Any) -> float:
    return _number(name, value, "a positive number", lambda x: x > 0)


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise _error(name, "True or False", value)
    return bool(value)


def several(count: int, rule: Rule) -> Rule:
    def check(name: str, values: Any) -> list[Any]:
        if not (isinstance(values, tuple | list) and len(values) == count):
            raise _error(name, f"a tuple of {count} numbers", values)
        return [rule(f"{name}[{i}]", value) for i, value in enumerate(values)]

    return check


def off(name: str, value: Any) -> None:
    if value:
        raise _error(name, "left off, since it is not supported", value)


def on(name: str, value: Any) -> None:
    if value is not True:
        raise _error(name, "True", value)


def _number(name: str, value: Any, rule: str, holds: Callable[[float], bool]) -> float:
    if isinstance(value, torch.Tensor) and value.numel() == 1:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not holds(float(value)):
        raise _error(name, rule, value)
    return float(value)


def _error(name: str, rule: str, value: object) -> ArgumentError:
    return ArgumentError(f"{name} must be {rule}: {name} is {shown(value)}")

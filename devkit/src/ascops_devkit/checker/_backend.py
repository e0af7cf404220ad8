"""The `checked` back end."""

import reprlib
from collections.abc import Callable
from typing import Any

from ascops import ArgumentError, Backend, Operator, Plan


class CheckedBackend(Backend):
    """The kernel sources, compiled on first use, on a model of the chip that reports faults.

    `strict` raises what would be an `ascops.KernelWarning` as an `ascops.KernelError`.
    """

    name = "checked"
    platforms = ("ascend950", "ascend910b", "host")

    def __init__(self, *, strict: bool = False) -> None:
        self.strict = check_bool("strict", strict)

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Any, ...]], None]:
        # Every process that looks an operator up imports this file, and few use the checker.
        from ascops_devkit.checker._plans import run_plan

        return lambda arrays: run_plan(plan, arrays, strict=self.strict)


def check_bool(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ArgumentError(f"{name} must be a bool: it is {reprlib.repr(value)}")
    return value

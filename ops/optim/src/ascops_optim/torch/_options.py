"""The rules for those options of a parameter group that are not numbers."""

from typing import Any

from ascops_optim._shared.hyperparameters import refusal


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise refusal(name, "True or False", value)
    return bool(value)


def off(name: str, value: Any) -> None:
    if value:
        raise refusal(name, "left off, since it is not supported", value)

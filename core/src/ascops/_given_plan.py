"""Checks the plan that a caller hands to `launch`, any field of which may hold anything."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from ascops._errors import TilingError, shown
from ascops._plan import Plan
from ascops._tensors import TensorDesc, TensorList


def attrs_of(plan: Plan) -> Mapping[str, Any]:
    if not isinstance(plan.attrs, Mapping):
        raise _edited("attrs", plan.attrs)
    return plan.attrs


def outputs_of(plan: Plan) -> tuple[Any, ...]:
    if not isinstance(plan.outputs, Mapping):
        raise _edited("outputs", plan.outputs)
    return tuple(plan.outputs.values())


def require_same(given: Plan, right: Plan) -> None:
    """`right` is the plan that the launch's arrays get."""
    if given is right:
        return
    for name, tensor in right.inputs.items() if isinstance(given.inputs, Mapping) else ():
        planned = given.inputs.get(name)
        if isinstance(planned, TensorDesc | TensorList | None) and planned != tensor:
            raise TilingError(
                f"the plan is for other inputs or values: "
                f"its {name} is {planned}, and {name} is {tensor}"
            )
    for field in dataclasses.fields(right):
        if not equal(value := getattr(given, field.name), getattr(right, field.name)):
            raise _edited(field.name, value)


def equal(given: Any, right: Any) -> bool:
    """`==`, but never asked of a stranger such as an array, whose answer is no bool."""
    if isinstance(right, Mapping):
        same_keys = isinstance(given, Mapping) and given.keys() == right.keys()
        return same_keys and all(equal(given[key], right[key]) for key in right)
    if type(given) is not type(right):
        return False
    if isinstance(right, tuple):
        return len(given) == len(right) and all(map(equal, given, right))
    if dataclasses.is_dataclass(right) and not isinstance(right, TensorDesc):
        return equal(vars(given), vars(right))
    return bool(given == right)


def _edited(field: str, value: object) -> TilingError:
    return TilingError(
        f"the plan has been edited; change the platform and tile again instead: "
        f"plan.{field} is {shown(value)}"
    )

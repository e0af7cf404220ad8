"""An operator's declaration in PyTorch's terms."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ascops._declaration import Attr, Input, Output
from ascops._operator import Operator
from ascops.torch._tensors import numpy_dtype

_TYPES = {bool: "bool", int: "int", float: "float", str: "str", tuple: "int[]"}


def returned(operator: Operator) -> list[int]:
    """The positions of the new outputs. `torch.compile` cannot take an input back as a result."""
    in_place = {each.name for each in operator.inputs if each.in_place}
    return [i for i, each in enumerate(operator.outputs) if each.name not in in_place]


def schema(operator: Operator) -> str:
    # A schema can give a list of tensors no default.
    required = [i for i, each in enumerate(operator.inputs) if each.is_list or not each.optional]
    last_required = max(required, default=-1)
    arguments = [_input(each, i, i > last_required) for i, each in enumerate(operator.inputs)]
    if operator.attrs:
        arguments += ["*", *map(_attr, operator.attrs)]
    results = [_output(operator.outputs[i]) for i in returned(operator)]
    return f"({', '.join(arguments)}) -> ({', '.join(results)})"


def takes_dtypes(operator: Operator) -> bool:
    return any(attr.type is np.dtype for attr in operator.attrs)


def own_attrs(attrs: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a call through that schema, as the operator takes them."""
    return {
        name: numpy_dtype(value, name) if isinstance(value, torch.dtype) else value
        for name, value in attrs.items()
        if value is not None
    }


def packed(results: list[Any]) -> Any:
    """Results as that schema returns them. As in PyTorch's own, an absent `Tensor` is None."""
    return tuple(results) if len(results) > 1 else results[0] if results else None


def _input(declared: Input, position: int, trailing: bool) -> str:
    kind = f"Tensor(a{position}!)" if declared.in_place else "Tensor"
    if declared.is_list:  # As in PyTorch's own, an absent list is an empty one.
        return f"{kind}[] {declared.name}"
    if declared.optional:
        return f"{kind}? {declared.name}" + ("=None" if trailing else "")
    return f"{kind} {declared.name}"


def _output(declared: Output) -> str:
    return f"Tensor[] {declared.name}" if declared.is_list else f"Tensor {declared.name}"


def _attr(attr: Attr) -> str:
    if attr.type is np.dtype:  # A schema has no names for most dtypes, so None is the default.
        return f"ScalarType {attr.name}" if attr.required else f"ScalarType? {attr.name}=None"
    argument = f"{_TYPES[attr.type]} {attr.name}"
    if attr.required:
        return argument
    default = attr.check(attr.default)
    return f"{argument}={default if attr.type is bool else json.dumps(default)}"

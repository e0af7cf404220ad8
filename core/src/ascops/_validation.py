"""Checks an operator when it registers, so that a wrong one never reaches a call."""

import inspect
import keyword
from collections.abc import Iterator

import numpy as np

from ascops._declaration import Attr, Input, Output
from ascops._errors import AscopsError, PluginError
from ascops._operator import REQUIRED_RULES, Operator
from ascops._plan import WORKSPACE

_RESERVED = {"out", "platform", "self", WORKSPACE}
_ATTR_TYPES = (bool, int, float, str, tuple, np.dtype)


def validate(operator: Operator) -> None:
    for check in (_kinds, _names, _tensors, _attrs, _rules):
        for problem in check(operator):
            raise PluginError(f"the operator {operator.name} is malformed: {problem}")


def _kinds(operator: Operator) -> Iterator[str]:
    for field, kind in (("inputs", Input), ("outputs", Output), ("attrs", Attr), ("variants", str)):
        items = getattr(operator, field)
        if not isinstance(items, tuple | list) or not all(isinstance(i, kind) for i in items):
            yield f"{field} must be a tuple of {kind.__name__}: it is {items!r}"
    if not operator.outputs:
        yield "it declares no output"


def _names(operator: Operator) -> Iterator[str]:
    in_place = [each.name for each in operator.inputs if each.in_place]
    outputs = [each.name for each in operator.outputs]
    for name in in_place:
        if outputs.count(name) != 1:
            yield f"the in-place input {name} needs one output of the same name"
    names = [each.name for each in operator.inputs] + [each.name for each in operator.attrs]
    names += [name for name in outputs if name not in in_place]
    for name in [operator.name, *names]:
        if not name.isidentifier() or keyword.iskeyword(name) or name in _RESERVED:
            yield f"{name!r} cannot be a name"
        if names.count(name) > 1:
            yield f"the name {name} is used twice"


def _tensors(operator: Operator) -> Iterator[str]:
    earlier: list[str] = []
    for each in operator.inputs:
        if not each.dtypes:
            yield f"{each.name} accepts no dtype"
        if each.value_dependent and (each.in_place or each.is_list):
            yield f"{each.name} is in place or a list, so it cannot be value-dependent"
        if each.value_dependent and any(dtype.kind not in "iu" for dtype in each.dtypes):
            yield f"{each.name} is value-dependent, so it must hold integers"
        if each.like not in (None, *earlier):
            yield f"{each.name} is like {each.like}, which is not an earlier, required input"
        if not each.optional:
            earlier.append(each.name)
    in_place = [each.name for each in operator.inputs if each.in_place]
    lists = [each.name for each in operator.inputs if each.is_list]
    for output in operator.outputs:
        if (output.optional or output.is_list) and output.name in in_place:
            yield f"the output {output.name} is in place, so its input alone says what it is"
        if output.may_be and output.is_list != (output.may_be in lists):
            yield f"{output.name} may be {output.may_be}, so both must be lists, or neither"
        if output.may_be not in (None, *(each.name for each in operator.inputs)):
            yield f"{output.name} may be {output.may_be}, which is not an input"


def _attrs(operator: Operator) -> Iterator[str]:
    for attr in operator.attrs:
        if attr.type not in _ATTR_TYPES:
            yield f"the type of {attr.name} must be bool, int, float, str, tuple or numpy.dtype"
        try:
            if not attr.required:
                attr.check(attr.default)
        except AscopsError as error:
            yield f"a default is invalid: {error}"


def _rules(operator: Operator) -> Iterator[str]:
    for name in REQUIRED_RULES:
        if name not in operator._rules:
            yield f"it does not define {name}"
    for name, rule in operator._rules.items():
        keywords = {attr.name: None for attr in operator.attrs}
        if name in ("tiling", "describe_outputs"):
            keywords["platform"] = None
            if "describe_outputs" in operator._rules:
                keywords["out"] = None
        try:
            inspect.signature(rule.function).bind(
                operator, *operator.inputs, **rule.wanted(keywords)
            )
        except TypeError as error:
            yield f"{name} must take the inputs in order, then attributes by name: {error}"

"""A package's public interface as a flat table of facts.

A key is a dotted name, `operator Name`, or either with a parameter in parentheses.
"""

import functools
import importlib
import inspect
import json
import pkgutil
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import ascops

Facts = dict[str, Any]
Snapshot = dict[str, Facts]
_Entries = Iterator[tuple[str, Facts]]


def take(package: str) -> Snapshot:
    """The snapshot of an installed package: its own names, and those one module down."""
    top = importlib.import_module(package)
    children = [child.name for child in pkgutil.iter_modules(top.__path__) if _public(child.name)]
    entries = list(_module(top))  # First, since a child may replace a function of the same name.
    for child in children:
        entries += _module(importlib.import_module(f"{package}.{child}"))
    for operator in ascops.operators():
        if _package_of(type(operator)) == package:
            entries += _operator(operator)
    return {key: {k: v for k, v in facts.items() if _stated(v)} for key, facts in entries}


def dump(snapshot: Snapshot) -> str:
    """JSON with an entry on each line, so that a diff reads as a list of changes."""
    lines = [f"  {json.dumps(key)}: {json.dumps(facts)}" for key, facts in snapshot.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _module(module: ModuleType) -> _Entries:
    defined = [
        name
        for name, value in vars(module).items()
        if _public(name) and getattr(value, "__module__", None) == module.__name__
    ]
    for name in sorted(getattr(module, "__all__", defined)):
        key, value = f"{module.__name__}.{name}", getattr(module, name)
        if inspect.isclass(value):
            yield from _class(key, value)
        elif inspect.isroutine(value):
            yield key, {"kind": "function"}
            yield from _parameters(key, value)
        else:
            yield key, {"kind": "value"}


def _class(key: str, cls: type) -> _Entries:
    bases = [base.__name__ for base in cls.__mro__[1:-1] if _public(base.__name__)]
    yield key, {"kind": "class", "bases": bases or None}
    if ascops.Operator in cls.__mro__[1:]:  # Its declaration is its interface.
        return
    ours = [base for base in cls.__mro__ if _package_of(base) == _package_of(cls)]
    # Only ascops makes the objects of a final class, so its constructor is no promise.
    constructed = any({"__init__", "__new__"} & vars(base).keys() for base in ours)
    if constructed and not getattr(cls, "__final__", False):
        yield from _parameters(key, cls)
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    for name in sorted(name for name in names if _public(name) or name == "__call__"):
        member, value = f"{key}.{name}", getattr(cls, name, None)
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield member, {"kind": "method", "required": hasattr(value, "__isabstractmethod__")}
            takes_self = inspect.isfunction(inspect.getattr_static(cls, name))
            yield from _parameters(member, functools.partial(value, None) if takes_self else value)
        else:
            yield member, {"kind": "attribute"}


def _parameters(key: str, function: Callable[..., Any]) -> _Entries:
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_POSITIONAL:
            yield f"{key}(*)", {"position": position}
        elif each.kind is each.VAR_KEYWORD:
            yield f"{key}(**)", {}
        else:
            facts = {
                "position": None if each.kind is each.KEYWORD_ONLY else position,
                "positional_only": each.kind is each.POSITIONAL_ONLY,
                "required": each.default is each.empty,
                "default": None if each.default is each.empty else _text(each.default),
            }
            yield f"{key}({each.name})", facts


def _operator(operator: ascops.Operator) -> _Entries:
    key = f"operator {operator.name}"
    yield key, {"kind": "operator"}
    for position, tensor in enumerate(operator.inputs):
        facts = {
            "position": position,
            "dtypes": [dtype.name for dtype in tensor.dtypes],
            "required": not tensor.optional,
            "in_place": tensor.in_place,
            "value_dependent": tensor.value_dependent,
            "scalar": tensor.scalar,
            "like": tensor.like,
        } | ({"is_list": True} if tensor.is_list else {})
        yield f"{key}(input {tensor.name})", facts
    for position, output in enumerate(operator.outputs):
        # Callers unpack every output, so a new one breaks them as a required input would.
        facts = {"position": position, "required": True, "may_be": output.may_be}
        facts |= {kind: True for kind in ("optional", "is_list") if getattr(output, kind)}
        yield f"{key}(output {output.name})", facts
    for attr in operator.attrs:
        facts = {
            "type": attr.type.__name__,
            "required": attr.required,
            "default": None if attr.required else _text(attr.default),
            "choices": None if attr.choices is None else [str(each) for each in attr.choices],
            "minimum": attr.minimum,
            "length": attr.length,
        }
        yield f"{key}(attr {attr.name})", facts


def _public(name: str) -> bool:
    return not name.startswith("_")


def _stated(value: object) -> bool:
    return value is not None and value is not False


def _package_of(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _text(value: object) -> str:
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))

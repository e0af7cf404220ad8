"""The front functions of the packages that supply operators."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ascops._names import snake_name
from ascops._operator import Operator
from ascops._registry import registry


@dataclass(frozen=True)
class FrontFunction:
    plugin: str
    package: str
    name: str
    signature: str
    """Without annotations, which would triple its length."""
    doc: str


def front_functions() -> list[FrontFunction]:
    """The functions in `__all__` of each package that holds an operator."""
    plugins = {
        type(operator).__module__.partition(".")[0]: plugin
        for plugin, operator in registry().operators.entries()
    }
    found = []
    for name, plugin in sorted(plugins.items()):
        package = importlib.import_module(name)
        for each in getattr(package, "__all__", ()):
            if inspect.isroutine(function := getattr(package, each, None)):
                doc = inspect.cleandoc(function.__doc__ or "")
                found.append(FrontFunction(plugin, name, each, _signature(function), doc))
    return found


def torch_name(operator: Operator) -> str:
    return f"torch.ops.ascops.{snake_name(operator.name)}"


def _signature(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))

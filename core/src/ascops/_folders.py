"""Finds a package's operators by their folders."""

import importlib
import sys
from pathlib import Path

from ascops._errors import PluginError
from ascops._operator import Operator


def find_operators(beside: str) -> list[Operator]:
    """The operators of each `*/definition.py` beside a module: `find_operators(__name__)`.

    Those are the subclasses of `Operator` that the file defines, unless their names begin with `_`.
    """
    plugin = sys.modules[beside]
    found = []
    for file in sorted(Path(str(plugin.__file__)).parent.glob("*/definition.py")):
        module = importlib.import_module(f"{plugin.__package__}.{file.parent.name}.definition")
        own = [
            value
            for name, value in vars(module).items()
            if isinstance(value, type)
            and issubclass(value, Operator)
            and (value.__module__, value.__name__) == (module.__name__, name)
        ]
        if not own:
            raise PluginError(f"{file} must define a subclass of ascops.Operator")
        found += [operator() for operator in own if not operator.__name__.startswith("_")]
    return found

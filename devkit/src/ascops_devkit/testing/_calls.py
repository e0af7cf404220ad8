"""The folders whose cases.py has a `call`, for kernels that only a front function launches."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path

from ascops_devkit.testing._draw import Draw

Call = Callable[[Draw], None]


def calls_of(package: str) -> dict[str, Call]:
    """By folder. The package has been imported."""
    root = Path(str(sys.modules[package].__file__)).parent
    folders = sorted(path.parent.name for path in root.glob("*/cases.py"))
    modules = {name: importlib.import_module(f"{package}.{name}.cases") for name in folders}
    return {name: module.call for name, module in modules.items() if hasattr(module, "call")}

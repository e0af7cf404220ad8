"""Tools for writing, checking and measuring AscendC operators on a CPU."""

import importlib
from typing import TYPE_CHECKING

from ascops_devkit.checker._backend import CheckedBackend

if TYPE_CHECKING:
    from ascops_devkit.checker._kernel import Kernel, Workspace
    from ascops_devkit.project import load_project

__all__ = ["CheckedBackend", "Kernel", "Workspace", "load_project"]


def __getattr__(name: str) -> object:
    """Every process that looks an operator up imports this package; few need the checker."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "project" if name == "load_project" else "checker._kernel"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)

"""Tools for writing, checking and measuring AscendC operators on a CPU."""

from typing import TYPE_CHECKING

from ascops_devkit.checker._backend import CheckedBackend

if TYPE_CHECKING:
    from ascops_devkit.checker._kernel import Kernel, Workspace

__all__ = ["CheckedBackend", "Kernel", "Workspace"]


def __getattr__(name: str) -> object:
    """Every process that looks an operator up imports this package; few need the checker."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ascops_devkit.checker import _kernel

    return getattr(_kernel, name)

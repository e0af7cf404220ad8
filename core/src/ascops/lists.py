"""For code that takes a tensor and a list of tensors alike. The core passes a list as a tuple."""

from collections.abc import Callable, Mapping
from typing import Any

__all__ = ["apply", "flatten", "members"]


def members(value: Any) -> tuple[Any, ...]:
    """Those of a list; a tensor alone; or none, for an absent one."""
    if isinstance(value, list | tuple):
        return tuple(value)
    return () if value is None else (value,)


def apply(function: Callable[[Any], Any], value: Any) -> Any:
    """The function of a tensor, or of each member of a list. None stays None."""
    if isinstance(value, list | tuple):
        return tuple(map(function, value))
    return None if value is None else function(value)


def flatten(named: Mapping[str, Any]) -> dict[str, Any]:
    """Every tensor that is present, with a list's members named as in `params[3]`."""
    flat = {}
    for name, value in named.items():
        if isinstance(value, list | tuple):
            flat.update({f"{name}[{index}]": each for index, each in enumerate(value)})
        elif value is not None:
            flat[name] = value
    return flat

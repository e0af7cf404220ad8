"""What a plugin offers to `swap`, and the classes that swapped modules get."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch.nn import Module

Kind = type[Module]

_JOINED: dict[tuple[Kind, Kind], Kind] = {}


@dataclass(frozen=True)
class Replacement:
    """A `forward` of ours that computes what another class's does, from the same attributes."""

    old: Kind | Callable[[Kind], bool]
    """That class or, for those that cannot be imported, a test of a class."""
    new: Kind
    """Ours. No constructor runs, so it may use only the attributes that the old module has."""
    objection: Callable[[Any], str | None] = lambda module: None
    """Why this module of the old class must stay as it is, if it must."""
    is_slower: Callable[[Any], bool] = lambda module: False
    """Whether ours has not been shown to be as fast for this module, which `swap` then leaves."""

    def base_of(self, kind: Kind) -> Kind | None:
        """The class that it replaces, if `kind` is or derives from one."""
        if isinstance(self.old, type):
            return self.old if issubclass(kind, self.old) else None
        bases = (each for each in reversed(kind.__mro__) if issubclass(each, Module))
        return next(filter(self.old, bases), None)


def joined(new: Kind, old: Kind) -> Kind:
    """A class that is both. It has the old name, by which libraries such as transformers go."""
    if issubclass(new, old):
        return new
    if (new, old) in _JOINED:
        return _JOINED[new, old]

    def reduce(module: Module, protocol: int) -> Any:
        if type(module) is not kind:
            return object.__reduce_ex__(module, protocol)
        return blank, (new, old), module.__getstate__()

    members = {"__module__": new.__module__, "__doc__": new.__doc__, "__reduce_ex__": reduce}
    kind: Kind = type(old.__name__, (new, old), members)
    return _JOINED.setdefault((new, old), kind)


def blank(new: Kind, old: Kind) -> Module:
    """Pickles call this by name, since a joined class cannot be imported."""
    return object.__new__(joined(new, old))

"""What a plugin, a module in the entry-point group `ascops`, can supply."""

from collections.abc import Iterable
from dataclasses import dataclass

import pluggy

from ascops._backends import Backend
from ascops._operator import Operator

INTERFACE = 1
"""A plugin states the version that it was written for as `ASCOPS_INTERFACE`; 1 if it does not."""

hookimpl = pluggy.HookimplMarker("ascops")
_hookspec = pluggy.HookspecMarker("ascops")


@dataclass(frozen=True)
class Command:
    """A subcommand of `ascops`."""

    name: str
    help: str
    module: str
    """Imported when the command runs. It has `add_arguments(parser)` and `run(args) -> int`."""


@_hookspec
def ascops_operators() -> Iterable[Operator]:  # type: ignore[empty-body]
    """The plugin's operators."""


@_hookspec
def ascops_backends() -> Iterable[Backend]:  # type: ignore[empty-body]
    """The plugin's back ends."""


@_hookspec
def ascops_commands() -> Iterable[Command]:  # type: ignore[empty-body]
    """The plugin's subcommands."""


@_hookspec
def ascops_replacements() -> Iterable[object]:  # type: ignore[empty-body]
    """The plugin's `ascops.torch.Replacement`s. Only `swap` calls it, so it may import PyTorch."""

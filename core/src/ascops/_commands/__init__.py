"""The core's subcommands, and what their reports share."""

import inspect
from collections.abc import Collection, Sequence

from ascops._registry import registry


def summary(thing: object) -> str:
    """The first line of its own docstring."""
    return inspect.cleandoc(type(thing).__doc__ or "").partition("\n")[0]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(("  " + "  ".join(map(str.ljust, row, widths))).rstrip())


def missed_plugins(named: Collection[object]) -> dict[str, str]:
    """With no operator named a command means all, so it fails if a plugin did not load."""
    return {} if named else registry().failures

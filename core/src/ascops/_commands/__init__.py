"""The core's subcommands, and what their reports share."""

import inspect
from collections.abc import Sequence


def summary(thing: object) -> str:
    """The first line of its own docstring."""
    return inspect.cleandoc(type(thing).__doc__ or "").partition("\n")[0]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(("  " + "  ".join(map(str.ljust, row, widths))).rstrip())

"""The errors, and the pieces that their messages share."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class AscopsError(Exception):
    """The base of every error that ascops raises."""

    operator: str | None = None
    """The operator that was called. The core fills it in and shows it in brackets."""

    def __str__(self) -> str:
        message = super().__str__()
        return f"[{self.operator}] {message}" if self.operator else message


class UnknownOperatorError(AscopsError, LookupError):
    """No installed plugin has an operator of that name."""


class ShapeError(AscopsError, ValueError):
    """A shape breaks one of the operator's rules."""


class ArgumentError(AscopsError, ValueError):
    """An attribute, a value or a buffer cannot be used."""


class TilingError(AscopsError, ValueError):
    """The work does not fit the platform, or a plan does not fit its launch."""


class DTypeError(AscopsError, TypeError):
    """A dtype breaks one of the operator's rules."""


class PluginError(AscopsError, RuntimeError):
    """A plugin is malformed, out of date, or clashes with another."""


class BackendError(AscopsError, RuntimeError):
    """A back end lacks what it needs, or its device reported a failure."""


class KernelError(AscopsError, RuntimeError):
    """A kernel did not compile, or the checker found faults in it."""

    def __init__(self, message: str, findings: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings)


@contextmanager
def naming(operator: str) -> Iterator[None]:
    """Put the operator's name on any of our errors that lacks one."""
    try:
        yield
    except AscopsError as error:
        error.operator = error.operator or operator
        raise


def shown(value: object) -> str:
    """A value of any size, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    return reprlib.repr(value)


def either(names: Iterable[object]) -> str:
    *rest, last = [str(name) for name in names] or ["nothing"]
    return f"{', '.join(rest)} or {last}" if rest else last


def suggestion(name: object, known: Iterable[str]) -> str:
    """The known names that are close to `name`, or all of them, as the end of a message."""
    lowered = {each.lower(): each for each in known}
    wanted = str(name)[:100].lower()
    close = difflib.get_close_matches(wanted, lowered, cutoff=0.6)
    close += [each for each in lowered if len(wanted) > 2 and wanted in each and each not in close]
    if close:
        return f"did you mean {either(lowered[each] for each in close)}?"
    return f"there are: {', '.join(lowered.values())}" if lowered else "there are none"

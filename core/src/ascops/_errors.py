"""The errors, and the pieces that their messages share."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np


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


class KernelWarning(UserWarning):
    """The checker found what is legal on a chip, but fragile. The run was completed."""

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
    except MemoryError as error:
        raise out_of_memory(operator, error) from None


def out_of_memory(operator: str, cause: MemoryError) -> ArgumentError:
    detail = str(cause) or "the system has none left"
    error = ArgumentError(f"the outputs, copies and workspace must fit in memory: {detail}")
    error.operator = operator
    return error


class _Brief(reprlib.Repr):
    """Never writes out a huge integer or array, however deep in a list it lies."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxtuple, self.maxlist = 2, 8, 8

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, int) and x.bit_length() > 128:
            return f"an integer of {x.bit_length()} bits"
        if isinstance(x, np.ndarray):
            return f"an array of {x.dtype} {self.repr1(x.shape, 1)}"
        return super().repr1(x, level)


def shown(value: object) -> str:
    """A value of any size, short enough for a message."""
    return _Brief().repr(value)


def either(names: Iterable[object]) -> str:
    *rest, last = [str(name) for name in names] or ["nothing"]
    return f"{', '.join(rest)} or {last}" if rest else last


def suggestion(name: object, known: Iterable[str]) -> str:
    """The known names that are close to `name`, or else some of them, as the end of a message."""
    lowered = {each.lower(): each for each in known}
    wanted = name[:100].lower() if isinstance(name, str) else ""
    close = difflib.get_close_matches(wanted, lowered, cutoff=0.6)
    close += [each for each in lowered if len(wanted) > 2 and wanted in each and each not in close]
    if close:
        return f"did you mean {either(lowered[each] for each in close)}?"
    names = list(lowered.values())
    if len(names) > 24:
        names[20:] = [f"and {len(names) - 20} more"]
    return f"there are: {', '.join(names)}" if names else "there are none"

"""For commands that run a kernel many times, and would repeat its warnings as often."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ascops import KernelWarning


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Print a finding only the first time that its lines have one of its kind."""
    seen: set[object] = set()
    usual = warnings.showwarning

    def show(message: Warning | str, *arguments: Any, **keywords: Any) -> None:
        if not isinstance(message, KernelWarning):
            usual(message, *arguments, **keywords)
            return
        for finding in message.findings:
            key = (finding.kind, *(access.lines for access in finding.accesses))
            if key not in seen:
                seen.add(key)
                print(finding, file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield

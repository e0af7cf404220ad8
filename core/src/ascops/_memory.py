"""Refuses work that could only end with the system killing the process."""

import contextlib
import functools
import os
from pathlib import Path

from ascops._errors import ArgumentError

# A container's limit, in either version of control groups.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@functools.cache
def _available() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in _LIMIT_FILES:
        with contextlib.suppress(OSError, ValueError):  # There is no file, or it says "max".
            limits.append(int(Path(name).read_text()))
    return min(limits)


def require_memory(what: str, nbytes: int) -> None:
    """Refuse to allocate more than the machine, or its container, has."""
    if nbytes > _available():
        raise ArgumentError(
            f"{what} must fit in memory: that takes {nbytes:,} bytes, "
            f"and this machine has {_available():,}"
        )

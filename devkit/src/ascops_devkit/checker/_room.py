"""Refuses a run that cannot fit in memory, before it has filled any."""

import contextlib
import os
import re
from pathlib import Path

from ascops import ArgumentError
from ascops_devkit._memory import Buffer, Memory, Role

_ALWAYS_FITS = 1 << 28


def check_room(memory: Memory) -> None:
    needed = sum(map(_least_bytes, memory.buffers))
    if needed > _ALWAYS_FITS and needed > (room := free_bytes()):
        largest = max(memory.buffers, key=_least_bytes)
        raise ArgumentError(
            f"the checker's copies of the arguments must fit in the {room:,} bytes of memory that "
            f"are free: they need {needed:,}, and {largest.name} has {largest.nbytes:,} bytes"
        )


def _least_bytes(buffer: Buffer) -> int:
    """A copy, and for what may be written, a byte that says whether each byte is defined."""
    return buffer.nbytes * (1 if buffer.role == Role.INPUT else 2)


def free_bytes() -> int:
    room = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for file, pattern, unit in (
        ("/proc/meminfo", r"MemAvailable: *(\d+) kB", 1024),
        ("/sys/fs/cgroup/memory.max", r"^(\d+)", 1),  # A container's limit.
    ):
        with contextlib.suppress(OSError):
            if found := re.search(pattern, Path(file).read_text()):
                room = min(room, int(found[1]) * unit)
    return room

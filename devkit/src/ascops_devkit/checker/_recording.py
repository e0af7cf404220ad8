"""The work of checked runs, kept while `ascops_devkit.trace` asks for it."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ascops import Platform
from ascops_devkit.checker import _runtime

if TYPE_CHECKING:
    from ascops_devkit.checker._runtime import _Block, _Site

PIPES = tuple(_runtime.pipes())
S, V, MTE2, MTE3, MTE1, M, FIX = map(PIPES.index, ("S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX"))
MEMORIES = "UB", "L1", "L0A", "L0B", "L0C", "bias"
"""As checker::Space, but for the last."""
_AMOUNTS = ("gm_read", "gm_written", "ub_read", "ub_written", "gm_pieces", "ub_pieces", "count")
WORK = np.dtype(
    [
        *((name, "i8") for name in _AMOUNTS),
        *((name, "i4") for name in ("kind", "pipe", "site", "tick")),
        *((name, "i4", len(PIPES)) for name in ("after", "issued_after")),
    ]
)
"""As checker::Work."""
CALL, THREADS, BARRIER, SIGNAL, WAIT = range(5)


def core_of(index: int, mix: tuple[int, int]) -> tuple[str | None, int]:
    """The kind of a launch's core, if it has cube cores, and what GetBlockIdx gives there."""
    cubes, vectors = mix
    block, place = divmod(index, cubes + vectors)
    if place < cubes:
        return "cube", block
    return "vector" if cubes else None, block * vectors + place - cubes


@dataclass(frozen=True)
class Recorded:
    """One launch."""

    name: str
    index: int
    """Among the launches of its run, which share `sites`."""
    platform: Platform
    mix: tuple[int, int]
    libraries: Sequence[Path]
    """Of vector cores, and of cube cores."""
    blocks: "Sequence[_Block]"
    """One for each core of each block of the launch."""
    sites: "Sequence[_Site]"


@dataclass
class Recording:
    most: int
    """Pieces of work and buffers, over all launches."""
    used: int = 0
    launches: list[Recorded] = field(default_factory=list)


recording: ContextVar[Recording | None] = ContextVar("recording", default=None)

from collections.abc import Callable
from typing import Any

import numpy as np

def borrow(
    owner: object,
    address: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    dtype: np.dtype[Any],
) -> np.ndarray[Any, Any]:
    """An array at that address, which keeps `owner` alive. The strides are in elements."""

def isas() -> tuple[str, ...]:
    """The instruction sets that this CPU runs, widest first."""

def program(
    steps: list[tuple[object, bytes, bytes, int]],
    arrays: int,
    workspace_bytes: int,
    ub_bytes: int,
    threads: int,
) -> Callable[[tuple[Any, ...]], None]:
    """Bind steps of (kernel, indices of its buffers, tiling, cores). The workspace comes last."""

def share_threads(library: bytes) -> bool:
    """Run on the OpenMP threads of this library from now on, if it is loaded and has any."""

def signature(
    inputs: tuple[Any, ...], out: object, attrs: dict[str, Any], in_place: int, by_value: int
) -> bytes | None:
    """A call's cache key, if it can have one. The masks have a bit for each input."""

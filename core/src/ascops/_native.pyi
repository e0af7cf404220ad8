from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

class Caller:
    """Repeats a subclass's calls. It needs that class's `_start`, `_prepare` and `_raise`."""

    def __call__(
        self, /, *inputs: Any, out: Any = None, **attrs: Any
    ) -> tuple[np.ndarray[Any, Any] | Any, ...]:
        """An output is an array, None if it is absent, or a tuple of arrays if it is a list."""

    def _launch(
        self, target: object, plan: object, inputs: tuple[Any, ...], outputs: tuple[Any, ...], /
    ) -> tuple[np.ndarray[Any, Any], ...]: ...

def borrow(
    owner: object,
    address: int,
    nbytes: int,
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    dtype: np.dtype[Any],
) -> np.ndarray[Any, Any]:
    """An array within those bytes, which keeps `owner` alive. Offset and strides count elements."""

def borrow_plain(
    tensors: tuple[Any, ...],
    types: tuple[type, ...],
    dtypes: dict[Any, np.dtype[Any]],
    recording: bool,
) -> tuple[np.ndarray[Any, Any] | None, ...] | None:
    """An array for each of PyTorch's tensors, and None for None.

    Or None, if one has another type or dtype, cannot be read, or requires grad while `recording`.
    """

def empty(shape: tuple[int, ...], dtype: np.dtype[Any], /) -> np.ndarray[Any, Any]:
    """An array for a kernel to write. A large one starts on a cache line, and may be recycled."""

def float32(otherwise: Callable[[Any], Any], number: float, /) -> np.ndarray[Any, Any]:
    """A number as an array; `otherwise(number)` unless it is finite in float32."""

def uint64(otherwise: Callable[[Any], Any], ints: Any, /) -> np.ndarray[Any, Any]:
    """An int, or a list of them, as an array; `otherwise(ints)` unless all fit uint64."""

def kinds(
    inputs: tuple[Any, ...], outputs: tuple[Any, ...], settings: tuple[Any, ...], /
) -> bytes | None:
    """A key under which to cache the checks of a call, or None if it can have none.

    It holds the layouts and overlaps of arrays, the types of numbers among `inputs`, and the values
    of `settings`. An output may be None, and a list of arrays may stand for any array.
    """

def isas() -> tuple[str, ...]:
    """The instruction sets that this CPU runs, widest first."""

def most_threads() -> int:
    """The most that a launch from this thread uses: PyTorch's number, once that is imported."""

def release_memory() -> int:
    """Give back the memory kept for new outputs. Returns its bytes."""

def program(
    steps: list[tuple[object, bytes, bytes, int, int, bool]],
    arrays: int,
    scratch_bytes: list[int],
    threads: int,
    refuse: Callable[[int, int | str], NoReturn],
    brief: bool = False,
) -> Callable[[tuple[Any, ...]], None]:
    """Bind steps of (kernel, indices of its buffers, tiling, cores, local bytes, is cube).

    The scratch buffers follow the arrays, and an empty one is null. `refuse` gets the index of a
    step that stops, and the bytes that it had asked for, or what it needs that only the checker
    has. A `brief` program keeps the GIL.
    """

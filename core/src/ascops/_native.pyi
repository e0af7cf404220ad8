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

def know_torch(
    routes: dict[str, Any],
    tensor: type,
    parameter: type,
    data: type,
    watchers: tuple[Callable[[], object], ...],
    forward_ad: object,
    is_grad_enabled: Callable[[], bool],
    increment_version: Callable[[Any], None],
    as_tensors: Callable[[Any], Any],
    bfloat16: np.dtype[Any],
    dlpack_exchange: object,
    /,
) -> None:
    """What `call_unwatched` needs. `as_tensors` converts any output but an array of floats."""

def call_unwatched(
    name: str, tensors: tuple[Any, ...], attrs: dict[str, Any], only_first: bool, /
) -> Any:
    """The results of that route's operator, as tensors.

    Or None, with nothing done, if one of the watchers is true, or if a tensor has another type,
    cannot be read, or has its gradient recorded.
    """

def borrow_plain(tensor: object, /) -> np.ndarray[Any, Any] | None:
    """Its elements, or None if it has another type or cannot be read."""

def borrow_unwatched(tensors: tuple[Any, ...], but_for_autograd: bool, /) -> tuple[Any, ...] | None:
    """The arrays that `call_unwatched` would pass, or None if it would do nothing."""

def recordings() -> object:
    """A family's, with none in it yet."""

def add_recording(
    recordings: object,
    calls: list[Any],
    call: object,
    run: object,
    shapes: bytes,
    sizes: bytes,
    code: bytes,
    results: bytes,
    fields: bytes,
    /,
) -> bool:
    """Add it, and `call` to `calls`, if for `sizes` it gives the program `run` and those shapes.

    The bytes hold int64s, as the structs in native/recordings.cpp do.
    """

def surely_within(
    array: np.ndarray[Any, Any], least: float, most: float, other: float | None = None, /
) -> bool:
    """Whether each value is from `least` to `most`, or is `other`. False may be wrong.

    It reads only up to 4,096 contiguous floats or signed integers, of 32 or 64 bits.
    """

def empty(shape: tuple[int, ...], dtype: np.dtype[Any], /) -> np.ndarray[Any, Any]:
    """An array for a kernel to write. A large one starts on a cache line, and may be recycled."""

def float32(otherwise: Callable[[Any], Any], number: float, /) -> np.ndarray[Any, Any]:
    """A number as an array; `otherwise(number)` unless it is finite in float32."""

def uint64(otherwise: Callable[[Any], Any], ints: Any, /) -> np.ndarray[Any, Any]:
    """An int, or a list of them, as an array; `otherwise(ints)` unless all fit uint64."""

def int64(otherwise: Callable[[Any], Any], ints: Any, /) -> np.ndarray[Any, Any]:
    """The same for int64."""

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
    refuse: Callable[[int, int | str, int], NoReturn],
    brief: bool = False,
) -> Callable[[tuple[Any, ...]], None]:
    """Bind steps of (kernel, indices of its buffers, tiling, cores, local bytes, is cube).

    The scratch buffers follow the arrays, and an empty one is null. `refuse` gets the index of a
    step that stops, the bytes that it had asked for or what it needs that only the checker has, and
    its local bytes. A `brief` program keeps the GIL.
    """

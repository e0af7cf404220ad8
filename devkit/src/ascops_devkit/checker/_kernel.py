"""Anyone's kernel under the checker, with no package around it."""

import ctypes
import itertools
import math
import numbers
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import ml_dtypes
import numpy as np

import ascops
from ascops import ArgumentError, Array, DTypeError, Launch, Platform
from ascops.lists import flatten
from ascops_devkit._memory import Memory, Role
from ascops_devkit.checker._arguments import as_program
from ascops_devkit.checker._backend import check_bool
from ascops_devkit.checker._program import Parameter, launch_shape, load
from ascops_devkit.checker._run import NULL, Step, run

_Packed = bytes | bytearray | memoryview | ctypes.Structure | np.void


@dataclass(frozen=True)
class Workspace:
    """An argument of `Kernel.run`: global memory that starts undefined and is dropped after."""

    nbytes: int

    def __post_init__(self) -> None:
        _check_int("nbytes", self.nbytes, 0, 1 << 40)


class Kernel:
    """The function `entry` in an AscendC source file; by default, the one named as the file is.

    A template's entry has its arguments: "add<half>". `auto_sync` is the vendor compiler's
    `--cce-auto-sync`. The file compiles when it is first run, and again after an edit.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        entry: str | None = None,
        *,
        defines: Mapping[str, str | int] | None = None,
        include_dirs: Sequence[str | os.PathLike[str]] = (),
        auto_sync: bool = True,
    ) -> None:
        self._program = as_program(source, entry, defines, include_dirs, auto_sync)

    def __repr__(self) -> str:
        return f"Kernel({str(self._program.source)!r}, {self._program.entry!r})"

    def run(
        self,
        *arguments: object,
        blocks: int | tuple[int, ...] = 1,
        threads: int | tuple[int, ...] | None = None,
        dynamic_ub_bytes: int = 0,
        platform: str | Platform = "ascend950",
        outputs: Sequence[Array | Sequence[Array]] = (),
        tiling_key: int = 0,
        strict: bool = False,
    ) -> None:
        """Run `blocks` cores. On a fault, raise `ascops.KernelError` and leave the arrays alone.

        What is legal but fragile is an `ascops.KernelWarning`, or with `strict` a fault.

        A pointer takes a contiguous array, a list of them (for `ListTensorDesc`), bytes, a
        `Workspace` or None. Bytes and read-only arrays may not be written. `outputs` are the arrays
        that start undefined and must be written whole. Other parameters take a number, or the bytes
        of a struct.

        `threads` runs the entry as a pure SIMT kernel; it and `blocks` may then be an (x, y, z).
        `dynamic_ub_bytes` is the size of its `extern __ubuf__` arrays.
        """
        chip = ascops.platform(platform)
        cores, shape = _launch_shape(blocks, threads, dynamic_ub_bytes, chip)
        _check_int("tiling_key", tiling_key, 0, (1 << 64) - 1)
        check_bool("strict", strict)
        named = {f"argument {number}": value for number, value in enumerate(arguments, 1)}
        arrays = {name: a for name, a in flatten(named).items() if isinstance(a, np.ndarray)}
        written = _check_outputs(outputs, arrays.values())
        _check_apart(arrays)
        launch = Launch(self._program, tuple(named), None, cores, key=int(tiling_key))
        compiled = load(launch.program, chip.arch, takes_shape=bool(shape))
        parameters = compiled.parameters[len(shape) :]
        if len(arguments) != len(parameters):
            raise ArgumentError(
                f"{launch.kernel} takes {len(parameters)} arguments: it is given {len(arguments)}"
            )
        memory, values = Memory(padded=True), list[int | bytes](shape)
        for parameter, (name, value) in zip(parameters, named.items(), strict=True):
            if parameter.is_pointer:
                values.append(_pointer(memory, name, value, written))
            else:
                values.append(_value(name, parameter, value))
        run(launch.kernel, chip, memory, [Step(launch, compiled, values)], strict=strict)


def _check_int(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= int(value) <= most:
        raise ArgumentError(
            f"{name} must be an int from {least:,} to {most:,}: it is {reprlib.repr(value)}"
        )


def _launch_shape(
    blocks: object, threads: object, dynamic_ub_bytes: int, chip: Platform
) -> tuple[int, list[bytes]]:
    """The number of blocks, and the bytes of a LaunchShape if the launch needs one."""
    _check_int("dynamic_ub_bytes", dynamic_ub_bytes, 0, chip.ub_bytes)
    if threads is None:
        _check_int("blocks", blocks, 1, 65_535)
    elif chip.is_host:
        raise ArgumentError(f"threads needs a chip: blocks on {chip.name} are one thread wide")
    grid = _extents("blocks", blocks, 65_535)
    block = [0, 0, 0] if threads is None else _extents("threads", threads, 2_048)
    return math.prod(grid), launch_shape(grid, block, dynamic_ub_bytes)


def _extents(name: str, value: object, most: int) -> list[int]:
    extents = value if isinstance(value, tuple) and 1 <= len(value) <= 3 else (value,)
    for extent in extents:
        _check_int(name, extent, 1, most)
    padded = [*map(int, cast(tuple[int, ...], extents)), 1, 1][:3]
    _check_int(f"the product of {name}", math.prod(padded), 1, most)
    return padded


def _check_outputs(outputs: Sequence[Array | Sequence[Array]], arrays: Iterable[Array]) -> set[int]:
    """The ids of their arrays."""
    if not isinstance(outputs, list | tuple):
        raise ArgumentError(f"outputs must be a list of arrays: it is a {type(outputs).__name__}")
    given, written = set(map(id, arrays)), set()
    for index, value in enumerate(outputs):
        label = f"outputs[{index}]"
        for name, output in (flatten({label: value}) or {label: value}).items():
            if id(output) not in given:
                raise ArgumentError(f"outputs must be among the arrays given: {name} is not")
            if not output.flags.writeable:
                raise ArgumentError(f"outputs must be writeable: {name} is read-only")
            written.add(id(output))
    return written


def _check_apart(arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        if not array.flags.c_contiguous:
            raise ArgumentError(
                f"{name} must be contiguous: it is {array.shape} with byte strides "
                f"{array.strides}; pass np.ascontiguousarray of it"
            )
    for (first, a), (second, b) in itertools.combinations(arrays.items(), 2):
        shared = (a.flags.writeable or b.flags.writeable) and np.may_share_memory(a, b)
        if shared and (a.ctypes.data, a.nbytes) != (b.ctypes.data, b.nbytes):
            i, j = (name.removeprefix("argument ") for name in (first, second))
            raise ArgumentError(
                f"arguments {i} and {j} must be the same bytes or lie apart: they partly overlap"
            )


def _pointer(memory: Memory, name: str, value: object, outputs: set[int]) -> int | bytes:
    if value is None:
        return NULL
    if isinstance(value, Workspace):
        return memory.add_workspace(name, value.nbytes)
    if isinstance(value, _Packed):
        return memory.add(name, Role.INPUT, np.frombuffer(_packed(value), np.uint8))
    if isinstance(value, np.ndarray):
        return _array(memory, name, value, outputs)
    if isinstance(value, list | tuple) and value and all(isinstance(a, np.ndarray) for a in value):
        members = [_array(memory, n, a, outputs) for n, a in flatten({name: value}).items()]
        return memory.add_table(name, value, members)
    raise ArgumentError(
        f"{name} is a pointer, so it must be a NumPy array, a list of one or more, bytes, "
        f"a Workspace or None: it is {reprlib.repr(value)}"
    )


def _array(memory: Memory, name: str, array: Array, outputs: set[int]) -> int:
    if array.dtype.hasobject or not array.dtype.isnative:
        raise DTypeError(
            f"{name} must hold numbers in this machine's byte order: it is {array.dtype}"
        )
    role = Role.UPDATED if array.flags.writeable else Role.INPUT
    return memory.add(name, Role.OUTPUT if id(array) in outputs else role, array)


def _value(name: str, parameter: Parameter, value: object) -> bytes:
    dtype = parameter.dtype
    if dtype is None:
        packed = _packed(value) if isinstance(value, _Packed | np.ndarray | np.generic) else None
        if packed is None or len(packed) != parameter.nbytes:
            received = reprlib.repr(value) if packed is None else f"{len(packed)} bytes"
            raise ArgumentError(
                f"{name} is a struct, so it must be its {parameter.nbytes} bytes: it is {received}"
            )
        return packed
    if dtype.kind == "b":
        _check_int(name, bool(value) if isinstance(value, np.bool_) else value, 0, 1)
    elif dtype.kind in "iu":
        _check_int(name, value, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
    elif not isinstance(value, numbers.Real) and not (
        isinstance(value, np.generic) and value.dtype == dtype
    ):
        raise ArgumentError(f"{name} must be a number, for a {dtype}: it is {reprlib.repr(value)}")
    elif _largest(dtype) < abs(number := cast(float, value)) < math.inf:
        raise ArgumentError(f"{name} must fit in a {dtype}: it is {reprlib.repr(number)}")
    return np.array(value, dtype).tobytes()


def _largest(dtype: np.dtype) -> float:
    return float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call,unused-ignore]


def _packed(value: _Packed | Array | np.generic) -> bytes:
    return value.tobytes() if isinstance(value, np.ndarray | np.generic) else bytes(value)

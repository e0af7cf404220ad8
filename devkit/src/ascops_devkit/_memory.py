"""Arrays as the checker and a card take them: the bytes from the lowest element to the highest."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascops import Array, Plan
from ascops.lists import flatten


class Role(enum.IntEnum):
    """As checker::Role."""

    INPUT = 0
    OUTPUT = 1
    """It starts undefined, and must be written whole."""
    UPDATED = 2
    WORKSPACE = 3


@dataclass(frozen=True)
class Buffer:
    name: str
    role: Role
    nbytes: int
    data: Array | None = None
    gaps: Array | None = None
    """For a strided array, 1 for each byte that is not part of an element."""
    members: tuple[int, ...] = ()
    """For a list's table, the earlier buffers whose addresses its last words are to hold."""
    address: int = 0
    """For a program's device memory, where kernels must find it."""
    state: Array | None = None
    """For that too, a byte for each byte, as model/byte_state.h has them."""


class Memory:
    """The buffers of a run. Arguments that are the same elements share one.

    With `padded`, each is taken to be an allocation on a chip, which has room past its end. Most
    plans have no such room, since they must also run on the caller's own arrays.
    """

    def __init__(self, *, padded: bool = False) -> None:
        self.padded = padded
        self.buffers: list[Buffer] = []
        self._layouts: dict[object, int] = {}

    @classmethod
    def of_plan(cls, plan: Plan, arrays: Sequence[Any]) -> tuple["Memory", list[list[int | None]]]:
        """The memory, and for each launch the buffer behind each GM_ADDR, or None for null."""
        memory, indices = cls(padded=plan.padded), dict[str | None, int]()
        for name, value in zip(plan.tensors, arrays, strict=True):
            written = Role.UPDATED if name in plan.inputs or name in plan.fills else Role.OUTPUT
            role = written if name in plan.outputs else Role.INPUT
            if isinstance(value, tuple):
                members = [memory.add(n, role, a) for n, a in flatten({name: value}).items()]
                indices[name] = memory.add_table(name, value, members)
            elif value is not None:
                indices[name] = memory.add(name, role, value)
        for name, nbytes in plan.scratch_bytes.items():
            indices[name] = memory.add_workspace(name, nbytes)
        pointers = [list(map(indices.get, launch.args)) for launch in plan.launches]
        for launch, own in zip(plan.launches, pointers, strict=True):
            if isinstance(launch.tiling, bytes):
                own.append(memory.add("tiling", Role.INPUT, np.frombuffer(launch.tiling, np.uint8)))
        return memory, pointers

    def add_table(self, name: str, arrays: Sequence[Array], members: Sequence[int]) -> int:
        """For a list of arrays, which have been added as `members`."""
        table = _table(arrays)
        name = f"the table of {name}"
        self.buffers.append(Buffer(name, Role.INPUT, table.size, table, None, tuple(members)))
        return len(self.buffers) - 1

    def add_workspace(self, name: str, nbytes: int) -> int:
        self.buffers.append(Buffer(name, Role.WORKSPACE, nbytes))
        return len(self.buffers) - 1

    def add(self, name: str, role: Role, array: Array) -> int:
        """The index of its buffer. No stride may be negative."""
        data, gaps = _span(array)
        layout = (data.__array_interface__["data"][0], data.size, gaps is None or array.strides)
        index = self._layouts.setdefault(layout, len(self.buffers))
        if index == len(self.buffers):
            self.buffers.append(Buffer(name, role, data.size, data, gaps))
        elif {(first := self.buffers[index]).role, role} != {Role.INPUT}:
            # The kernel may read through one argument what it has not written through the other.
            data = data if first.role == Role.INPUT or first.data is None else first.data
            name = f"{first.name} (also {name})"
            self.buffers[index] = Buffer(name, Role.UPDATED, data.size, data, gaps)
        return index


def _table(arrays: Sequence[Array]) -> Array:
    """As kernel_operator_list_tensor_intf.h reads it, with room for the pointers."""
    rank = max(1, *(array.ndim for array in arrays))
    words: list[int] = []
    for index, array in enumerate(arrays):
        words += [index << 32 | rank, *[1] * (rank - array.ndim), *array.shape]
    return np.array([8 * (1 + len(words)), *words, *[0] * len(arrays)], np.uint64).view(np.uint8)


def _span(array: Array) -> tuple[Array, Array | None]:
    if array.flags.c_contiguous:
        return array.reshape(-1).view(np.uint8), None
    shape, strides = (*array.shape, array.itemsize), (*array.strides, 1)
    size = 1 + sum((count - 1) * stride for count, stride in zip(shape, strides, strict=True))
    first = array[(slice(1),) * array.ndim].reshape(1).view(np.uint8)
    gaps = np.ones(size, np.uint8)
    as_strided(gaps, shape, strides)[...] = 0
    return as_strided(first, (size,), (1,)), gaps

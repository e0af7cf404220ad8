"""A call of an operator's host code, and its bytes as runtime/request.h reads them."""

import numbers
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascops import ArgumentError, Platform, ShapeError
from ascops_devkit.project.host._definitions import Attribute, Definition, Parameter
from ascops_devkit.project.host._types import DataType

_MOST_RANK = 25  # gert::Shape::kMaxDimNum


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    dtype: DataType
    format: str = "FORMAT_ND"
    data: bytes | None = None
    """The elements. Host code sees them only if the input is value-dependent."""


Argument = Tensor | Sequence[Tensor] | None
"""None for an absent one, and a sequence for a dynamic one."""


@dataclass(frozen=True)
class Call:
    op: str
    platform: Platform
    inputs: Sequence[Argument]
    """One for each that is declared."""
    outputs: Sequence[Argument]
    """The same. Inference ignores their shapes."""
    attrs: Mapping[str, Any] = field(default_factory=dict)
    """Those that are left out take their defaults."""


@dataclass(frozen=True)
class Tiling:
    data: bytes
    key: int
    blocks: int
    workspace: int
    """Bytes in all, with the system's 16 MiB if the tiling asked for them."""
    dynamic_ub: int
    needs_init: bool
    """`SetNeedAtomic`: outputs that have an `InitValue` start with it."""
    log: str


def tensors(argument: Argument) -> Sequence[Tensor]:
    if argument is None:
        return ()
    return (argument,) if isinstance(argument, Tensor) else argument


def encode(call: Call, declared: Definition, read: Sequence[Parameter]) -> bytes:
    """`read` holds the inputs as the call's chip declares them."""
    chip = call.platform
    parts = [blob(call.op.encode()), _words(chip.arch, chip.cores, chip.cube_cores, chip.ub_bytes)]
    shown = {at for at, each in enumerate(read) if each.value_dependent}
    for arguments, with_data in ((call.inputs, shown), (call.outputs, set())):
        listed = list(map(tensors, arguments))
        parts.append(_words(len(listed), *map(len, listed)))
        for at, argument in enumerate(listed):
            parts += [_tensor(each, at in with_data) for each in argument]
    if unknown := call.attrs.keys() - {each.name for each in declared.attributes}:
        known = ", ".join(each.name for each in declared.attributes) or "none"
        raise ArgumentError(f"there is no attribute {min(unknown)}; there are: {known}")
    attributes = declared.attributes + declared.private_attributes
    parts.append(_words(len(attributes)))
    parts += [blob(_attribute(each, call.attrs.get(each.name))) for each in attributes]
    return b"".join(parts)


def blob(data: bytes) -> bytes:
    """Its length, then its bytes and at least one zero, up to a whole word."""
    return _words(len(data)) + data + bytes(8 - len(data) % 8)


def _words(*values: int) -> bytes:
    return struct.pack(f"{len(values)}q", *values)


def _tensor(tensor: Tensor, with_data: bool) -> bytes:
    rank = len(tensor.shape)
    if rank > _MOST_RANK:
        raise ShapeError(f"host code takes at most {_MOST_RANK} dimensions: a tensor has {rank}")
    data = tensor.data if with_data else None
    head = _words(tensor.dtype.code, rank, *tensor.shape, data is not None)
    return head + blob(tensor.format.removeprefix("FORMAT_").encode()) + blob(data or b"")


def _attribute(declared: Attribute, given: Any) -> bytes:
    value = declared.default if given is None else given
    if value is None:
        raise ArgumentError(f"the attribute {declared.name} is required, and was not given")
    try:
        return _value(declared.type, value)
    except (TypeError, OverflowError, struct.error):
        raise ArgumentError(
            f"{declared.name} must be a value of the type {declared.type}: "
            f"{declared.name} is {str(value)[:100]}"
        ) from None


def _value(kind: str, value: Any) -> bytes:
    """As it lies in memory. See ascops_host/attributes.h."""
    if kind.startswith("List") and not isinstance(value, str | bytes):
        items = [_value(kind.removeprefix("List"), each) for each in value]
        if kind != "ListListInt":
            return _words(len(items), len(items)) + b"".join(items)
        starts = np.cumsum([8 * (1 + len(items)), *map(len, items)])[:-1]
        return _words(len(items), *starts) + b"".join(items)
    is_bool = isinstance(value, bool | np.bool_)
    if kind == "Bool" and (is_bool or (isinstance(value, numbers.Integral) and value in (0, 1))):
        return bytes([bool(value)])
    if kind == "Int" and not is_bool:
        return _words(value)
    if kind == "Float" and not is_bool:
        return struct.pack("=f", value)
    if kind == "String" and isinstance(value, str):
        return value.encode()
    raise TypeError

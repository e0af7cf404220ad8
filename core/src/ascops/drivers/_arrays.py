"""The arrays that an entry gives its driver, and the UB of ascops/formula/, which holds them."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascops._dtypes import FLOATS, DType, c_name
from ascops._errors import PluginError
from ascops._source import KernelSource, read_entry, spelt
from ascops.tiling import REPEAT, round_up

Types = Sequence[DType | bool | int]

_ARRAY = re.compile(r"\b(\w*(?:In|Out|Sum)|Added)\s*<\s*(\w+)\s*>\s*\(\s*(\w+)\s*\)")
_DTYPES = {c_name(dtype): dtype for dtype in FLOATS}


class Array(NamedTuple):
    role: str
    """As the entry writes it: In, ColumnSum and so on."""
    name: str
    dtype: DType


class Arrays(tuple[Array, ...]):
    def of(self, *roles: str) -> list[DType]:
        return [array.dtype for array in self if array.role in roles]

    def bytes_of(self, *roles: str) -> int:
        """Those of one element of each."""
        return sum(dtype.itemsize for dtype in self.of(*roles))

    def narrow(self, *roles: str) -> int:
        """How many are widened."""
        return sum(dtype.itemsize < 4 for dtype in self.of(*roles))


def arrays_of(source: KernelSource, entry: str, types: Types) -> Arrays:
    found = read_entry(source.path, entry)
    return _arrays(entry, found.body, tuple(zip(found.parameters, map(spelt, types), strict=False)))


@functools.lru_cache(maxsize=256)
def _arrays(entry: str, body: str, arguments: tuple[tuple[str, str], ...]) -> Arrays:
    arrays = []
    for role, element, name in dict.fromkeys(_ARRAY.findall(body)):
        element = dict(arguments).get(element, element)
        dtype = np.dtype(np.uint8) if role == "BitsIn" else _DTYPES.get(element)
        if dtype is None:
            raise PluginError(
                f"an array's type must be a float type, or a template parameter of {entry} that "
                f"is one: {name}'s is {element}"
            )
        arrays.append(Array(role, name, dtype))
    if not arrays:
        raise PluginError(f"{entry} must name its driver's arrays in its body, as in In<T>(x)")
    return Arrays(arrays)


def room_bytes(element_bytes: int, count: int) -> int:
    """Of a queue's buffer, or of a frame's slots."""
    return element_bytes * round_up(count, REPEAT)

"""An operator's inputs, outputs and attributes, and what each accepts."""

import numbers
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Final

import numpy as np

from ascops._dtypes import CODES, FLOATS, DType, as_dtype
from ascops._errors import ArgumentError, DTypeError, either, shown

REQUIRED: Final = ...
FLOAT32_MAX = float(np.finfo(np.float32).max)
_NOT_NUMBERS = (bool, np.timedelta64)  # Although both derive from an integer type.


@dataclass(frozen=True)
class Input:
    name: str
    dtypes: Sequence[Any]
    _: KW_ONLY
    optional: bool = False
    """It may be None."""
    in_place: bool = False
    """The kernel updates it, and the output of the same name is this array."""
    value_dependent: bool = False
    """Its integers decide shapes or tiling."""
    scalar: bool = False
    """It holds one element, in any shape."""
    like: str | None = None
    """An earlier input whose dtype this one must have in a launch."""
    is_list: bool = False
    """It is a list of tensors of one dtype. An optional one that is empty is absent."""
    any_address: bool = False
    """Only copies touch it, so `cpu` takes it unaligned, as weights mapped from a file may be."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtypes", tuple(as_dtype(self.name, d) for d in self.dtypes))

    def check_dtype(self, value: object) -> DType:
        dtype = as_dtype(self.name, value)
        if dtype in self.dtypes:
            return dtype
        kin = [each for each in self.dtypes if (each in FLOATS) == (dtype.kind == "f")]
        hint = ""
        if kin and dtype.kind in "fiu":
            hint = f"; cast it with {self.name}.astype('{kin[0]}')"
        raise DTypeError(f"{self.name} must be {either(self.dtypes)}: {self.name} is {dtype}{hint}")


@dataclass(frozen=True)
class Output:
    name: str
    _: KW_ONLY
    optional: bool = False
    """It is None when `infer_shape` gives None for it, as is an absent in-place input's output."""
    may_be: str | None = None
    """An input that the caller may also pass as this output, since the kernel reads it first."""
    is_list: bool = False
    """It is a list of tensors of one dtype, as is an in-place list's output."""


@dataclass(frozen=True)
class Attr:
    name: str
    type: type
    """bool, int (64 bits), float (float32's range), str, tuple (of ints) or numpy.dtype."""
    _: KW_ONLY
    default: Any = REQUIRED
    choices: Sequence[Any] | None = None
    minimum: float | None = None
    length: int | None = None
    """Of a tuple."""
    finite: bool = True
    """If not, a float may also be an infinity."""

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    def check(self, value: Any) -> Any:
        """The value in its plain Python type."""
        if type(value) is self.type is str and value in (self.choices or ()):
            return value  # Front functions check a reduction on every call.
        if self.type is np.dtype:
            value = as_dtype(self.name, CODES.get(value, value) if _is_int(value) else value)
        else:
            value = self._convert(value)
        if self.choices is not None and value not in self.choices:
            if self.type is np.dtype:
                raise DTypeError(
                    f"{self.name} must be {either(self.choices)}: {self.name} is {value}"
                )
            raise self._error(either(map(repr, self.choices)), value)
        items = value if self.type is tuple else (value,)
        if self.minimum is not None and any(item < self.minimum for item in items):
            raise self._error(f"{self.minimum} or more", value)
        return value

    def _convert(self, value: Any) -> Any:
        # NumPy would turn a time into an int, and a masked element into None.
        plain = type(value) is np.ndarray or isinstance(value, np.generic)
        if plain and value.size <= 64 and value.dtype.kind not in "mM":
            value = value.tolist()
        if self.type is float:
            number = isinstance(value, numbers.Real) and not isinstance(value, _NOT_NUMBERS)
            infinite = number and not self.finite and abs(value) == np.inf
            if not (infinite or (number and abs(value) <= FLOAT32_MAX)):
                rule = "a number that is finite in float32"
                raise self._error(rule if self.finite else f"an infinity, or {rule}", value)
        elif self.type is int:
            if not _is_int(value):
                raise self._error("an int of at most 64 bits", value)
        elif self.type is tuple:
            ints = isinstance(value, list | tuple) and all(map(_is_int, value))
            if not ints or self.length not in (None, len(value)):
                raise self._error(f"{self.length or 'some'} ints of at most 64 bits", value)
            return tuple(map(int, value))
        elif not isinstance(value, self.type):
            raise self._error(f"a {self.type.__name__}", value)
        return self.type(value)

    def _error(self, rule: str, value: object) -> ArgumentError:
        return ArgumentError(f"{self.name} must be {rule}: {self.name} is {shown(value)}")


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, _NOT_NUMBERS)


def _is_int(value: Any) -> bool:
    return is_integer(value) and -(1 << 63) <= int(value) < 1 << 63

"""Tensors without their data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ascops._dtypes import DType, as_dtype
from ascops._errors import ArgumentError, ShapeError, shown
from ascops._symbols import index
from ascops.lists import flatten

Array = NDArray[Any]
Shape = tuple[int, ...]

UNKNOWN_RANK: Shape = (-2,)
MAX_RANK = 8
MAX_ELEMENTS = 1 << 40
MAX_MEMBERS = 4096
FIRST_VALUES = 8  # kFirstValues in native/signature.cpp.


def as_shape(name: str, value: Any) -> Shape:
    """A shape in which -1 is an unknown size and (-2,) an unknown rank."""
    if _is_row(value) and len(value) > MAX_RANK:
        raise ShapeError(f"{name} must have at most {MAX_RANK} axes: it has {len(value)}")
    if (shape := _as_ints(value)) is None:
        raise ShapeError(f"a shape must be a tuple of ints: {name} is {shown(value)}")
    if shape != UNKNOWN_RANK and any(size < -1 for size in shape):
        raise ShapeError(
            f"a size must be 0 or more, or -1 if unknown, and (-2,) is an unknown rank: "
            f"{name} is {shown(shape)}"
        )
    if math.prod(size for size in shape if size > 0) > MAX_ELEMENTS:
        raise ShapeError(f"{name} must have at most 2^40 elements: {name} is {shown(shape)}")
    return shape


def as_members(name: str, value: Any) -> dict[str, Any]:
    """The members of a list of tensors, by name."""
    if not isinstance(value, list | tuple):
        raise ArgumentError(f"{name} must be a list or tuple of tensors: it is {shown(value)}")
    if not 0 < len(value) <= MAX_MEMBERS:
        raise ArgumentError(
            f"{name} must hold from 1 to {MAX_MEMBERS:,} tensors: it has {len(value):,}"
        )
    return flatten({name: value})


def dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class Summary(NamedTuple):
    """Of a tensor's values. Each is 0 if it is empty."""

    least: int
    most: int
    total: int


@dataclass(frozen=True, init=False)
class TensorDesc:
    """What tiling knows of a tensor."""

    shape: Shape
    dtype: DType
    strides: Shape | None
    """In elements; None when the tensor is contiguous."""
    values: tuple[Any, ...] | None
    """The elements of a value-dependent input, flattened, when they are known."""

    def __init__(
        self,
        shape: Shape,
        dtype: DTypeLike,
        strides: Shape | None = None,
        values: tuple[Any, ...] | None = None,
    ) -> None:
        shape = as_shape("shape", shape)
        if strides is not None:
            strides = _ints("strides", strides, len(shape))
            # An axis of one element is never stepped along.
            steps = zip(shape, strides, dense_strides(shape), strict=True)
            if 0 in shape or all(size == 1 or step == dense for size, step, dense in steps):
                strides = None
        dtype = as_dtype("dtype", dtype)
        if values is not None:
            values = (_ints if dtype.kind in "iub" else _reals)("values", values, math.prod(shape))
        self.__dict__.update(shape=shape, dtype=dtype, strides=strides, values=values)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def summary(self) -> Summary | None:
        """A rule that reads this, and not `values`, is recorded for any values."""
        values = self.values
        if values is None:
            return None
        return Summary(min(values, default=0), max(values, default=0), sum(values))

    def __str__(self) -> str:
        strides = f" with strides {shown(self.strides)}" if self.strides else ""
        return f"{self.dtype} {self.shape}{strides}"


class UnreadValues(TensorDesc):
    """A value-dependent input in a recording, which has symbols for only its first values."""

    def __init__(self, shape: Shape, dtype: DType, summary: Summary, first: Sequence[int]) -> None:
        super().__init__(shape, dtype)
        vars(self).update(_summary=summary, _first=first)

    def of_dtype(self, dtype: DType) -> "UnreadValues":
        return UnreadValues(self.shape, dtype, self.summary, vars(self)["_first"])

    @property
    def summary(self) -> Summary:
        summary: Summary = vars(self)["_summary"]
        return summary

    @property
    def values(self) -> tuple[int, ...]:
        return tuple(vars(self)["_first"][i] for i in range(self.size))


class TensorList(tuple[TensorDesc, ...]):
    """What tiling knows of a list of tensors. They are contiguous, and have one dtype."""

    strides = None

    @property
    def dtype(self) -> DType:
        return self[0].dtype

    @property
    def shape(self) -> tuple[Shape, ...]:
        """One for each member."""
        return tuple(each.shape for each in self)

    @property
    def size(self) -> int:
        """Of all the members together."""
        return sum(each.size for each in self)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __str__(self) -> str:
        return f"a list of {len(self)}, {self.dtype} {shown(list(self.shape))}"


def _ints(name: str, items: Any, count: int) -> Shape:
    if _is_row(items) and len(items) == count and (ints := _as_ints(items)) is not None:
        return ints
    raise ShapeError(f"{name} must be {count} ints: {name} is {shown(items)}")


def _reals(name: str, items: Any, count: int) -> tuple[Any, ...]:
    if _is_row(items) and len(items) == count and all(isinstance(i, Real) for i in items):
        return tuple(items)
    raise ShapeError(f"{name} must be {count} real numbers: {name} is {shown(items)}")


def _is_row(value: object) -> bool:
    """Other iterables may have no order, or no end."""
    return isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1)


def _as_ints(value: Any) -> Shape | None:
    try:
        return tuple(map(index, value)) if _is_row(value) else None
    except TypeError:
        return None


def is_native(array: Array) -> bool:
    """Whether a kernel can address the elements where they lie."""
    return (
        array.flags.aligned
        and array.dtype.isnative
        and all(stride % array.itemsize == 0 for stride in array.strides)
    )

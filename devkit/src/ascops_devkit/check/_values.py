"""The arrays of a case. Drawn integers are valid as indices, sizes, divisors and shifts."""

import math
import re
import zlib
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from ascops import Array, DType, Shape
from ascops.commands import InputFiles
from ascops_devkit.check._case import Between, Case, Tensor
from ascops_devkit.check._subject import Subject, is_integer

_FLOATS = Between(-2, 2)
_SCALARS = Between(0.5, 2)
_INTEGERS = Between(1, 7)
_FLAGS = re.compile(r"mask|cond|flag", re.IGNORECASE)
_INDICES = re.compile(r"ind(ex|ice)|idx|ids?$|label|target|partition|segment", re.IGNORECASE)
_PERIOD = 65_521
"""Drawn values repeat after a prime count, which no tile divides. Drawing them all is slow."""


def arrays(subject: Subject, case: Case, seed: int) -> dict[str, Any]:
    """By input: an array, a tuple of them for a list, or None."""
    return {each.name: array(subject, case, each.name, seed) for each in subject.inputs}


def array(subject: Subject, case: Case, name: str, seed: int) -> Any:
    tensor, dtype = case.inputs[name], case.dtypes[name]
    if tensor is None:
        return None
    rng = np.random.default_rng([seed % 2**64, zlib.crc32(name.encode())])
    bound = index_bound(subject, case, name) if tensor.values is None else None
    members = tuple(
        _indices(rng, shape, dtype, bound) if bound else _filled(rng, name, tensor, shape, dtype)
        for shape in tensor.shapes
    )
    return members if name in subject.lists else members[0]


def index_bound(subject: Subject, case: Case, name: str) -> int | None:
    """If the input may hold indices: a bound below which they are valid for any axis."""
    if name not in subject.always_integer or case.dtypes[name].itemsize < 4:
        return None
    data = [each for each in case.inputs if each not in subject.always_integer]
    if not data and not _INDICES.search(name):
        return None
    others = (case.inputs[each] for each in data or case.inputs if each != name)
    # Integers that are spelt out are sizes and the like, and no tensor to look things up in.
    shapes = [s for each in others if each and (data or each.is_drawn) for s in each.shapes]
    shapes = [shape for shape in shapes if math.prod(shape) > 1] or shapes
    return max(1, min((extent for shape in shapes for extent in shape), default=1))


def _indices(rng: np.random.Generator, shape: Shape, dtype: DType, bound: int) -> Array:
    """They repeat only where they must: a scatter may leave repeated ones undefined."""
    return _spread(rng.permutation(bound).astype(dtype), shape)


@np.errstate(all="ignore")
def _filled(
    rng: np.random.Generator, name: str, tensor: Tensor, shape: Shape, dtype: DType
) -> Array:
    values, count = tensor.values, min(math.prod(shape), _PERIOD)
    if isinstance(values, Path):
        return InputFiles().load(str(values))
    if isinstance(values, tuple):
        return _spread(np.array(values).astype(dtype), shape)
    if dtype.kind == "b" or is_integer(dtype):
        values = values or (Between(0, 1) if _FLAGS.search(name) else _INTEGERS)
        least, most = (0, 1) if dtype.kind == "b" else limits(dtype)
        usual = dtype.kind == "b" and tensor.values is None
        low, high = (0, 1) if usual else (math.ceil(values.low), math.floor(values.high))
        low = min(max(low, least), most)
        wide = np.uint64 if least == 0 else np.int64
        drawn = rng.integers(low, max(low, min(high, most)), count, wide, endpoint=True)
    else:
        values = values or (_SCALARS if count == 1 else _FLOATS)
        low, high = np.clip([float(values.low), float(values.high)], *np.divide(limits(dtype), 2))
        drawn = rng.uniform(low, high, count)
        if dtype.kind == "c":
            drawn = drawn + 1j * rng.uniform(low, high, count)
    return _spread(drawn.astype(dtype), shape)


def limits(dtype: DType) -> tuple[Any, Any]:
    """The least and the greatest finite value."""
    if dtype.kind == "b":
        return 0, 1
    if is_integer(dtype):
        integers = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call,unused-ignore]
        return int(integers.min), int(integers.max)
    floats = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call,unused-ignore]
    return float(floats.min), float(floats.max)


def _spread(values: Array, shape: Shape) -> Array:
    count = math.prod(shape)
    return np.tile(values, -(-count // max(1, values.size)))[:count].reshape(shape)

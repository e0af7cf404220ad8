"""Turns what a caller passed into what an operator's rules are promised."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ascops._declaration import FLOAT32_MAX, Attr, Input, is_integer
from ascops._dtypes import FLOAT32, FLOATS, DType
from ascops._errors import ArgumentError, DTypeError, ShapeError, either, shown, suggestion
from ascops._tensors import (
    UNKNOWN_RANK,
    Array,
    Shape,
    TensorDesc,
    TensorList,
    UnreadValues,
    as_members,
    as_shape,
    is_native,
)
from ascops.lists import members

_INT64 = np.dtype(np.int64)


def bind_inputs(declared: Sequence[Input], values: Sequence[Any]) -> list[tuple[Input, Any]]:
    """Each declared input with its value, None for an absent one."""
    names = ", ".join(each.name for each in declared)
    if len(values) > len(declared):
        raise ArgumentError(
            f"the inputs are {names}, and attributes go by keyword: {len(values)} were given"
        )
    pairs = list(zip(declared, [*values, *[None] * (len(declared) - len(values))], strict=True))
    for each, value in pairs:
        if value is None and not each.optional:
            raise ArgumentError(f"{each.name} is required; the inputs are, in order: {names}")
    return [
        (each, None if each.is_list and each.optional and not members(value) else value)
        for each, value in pairs
    ]


def _declare_members(declared: Input, value: Any) -> list[tuple[Input, Any]]:
    """Each member of a list, as an input of its own."""
    return [
        (dataclasses.replace(declared, name=name, is_list=False), member)
        for name, member in as_members(declared.name, value).items()
    ]


def _as_list(declared: Input, value: Any) -> tuple[Any, ...]:
    """Arrays or descriptions, of one dtype."""
    tensors = []
    for each, member in _declare_members(declared, value):
        tensors.append(member if isinstance(member, TensorDesc) else plain_array(each.name, member))
        if (dtype := each.check_dtype(member.dtype)) != declared.check_dtype(tensors[0].dtype):
            raise DTypeError(
                f"{declared.name} must have one dtype: "
                f"{each.name} is {dtype}, {declared.name}[0] is {tensors[0].dtype}"
            )
    return tuple(tensors)


def bind_attrs(
    declared: Sequence[Attr], values: Mapping[str, Any], needed: Callable[[str], bool] = bool
) -> dict[str, Any]:
    """Each attribute, checked. A required one may be left out unless its name is `needed`."""
    names = [attr.name for attr in declared]
    for name in values:
        if name not in names:
            raise ArgumentError(f"there is no attribute {shown(name)}; {suggestion(name, names)}")
    bound = {}
    for attr in declared:
        if attr.name in values or not attr.required:
            bound[attr.name] = attr.check(values.get(attr.name, attr.default))
        elif needed(attr.name):
            raise ArgumentError(f"the attribute {attr.name} is required")
    return bound


def as_tensors(declared: Sequence[Input], values: Sequence[Any]) -> list[Any]:
    """Numbers and lists of them as arrays, and lists of tensors as tuples; the rest as it is."""
    tensors: dict[str | None, Any] = {}
    for each, value in bind_inputs(declared, values):
        if value is not None and each.is_list:
            value = _as_list(each, value)
        elif value is not None and not isinstance(value, TensorDesc):
            like = members(tensors.get(each.like))
            value = as_array(each, value, like[0].dtype if like else None)
            each.check_dtype(value.dtype)
        tensors[each.name] = value
    return list(tensors.values())


def plain_array(name: str, value: Any) -> Array:
    """A NumPy array as an `ndarray` itself. A mask would be lost, so it is refused."""
    if type(value) is np.ndarray:
        return value
    if not isinstance(value, np.ndarray):
        raise DTypeError(f"{name} must be a NumPy array: it is a {type(value).__name__}")
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentError(f"{name} cannot be a masked array; pass {name}.filled()")
    return np.asarray(value)


def as_array(declared: Input, value: Any, like: DType | None = None) -> Array:
    name = declared.name
    if isinstance(value, np.ndarray):
        return plain_array(name, value)
    if declared.in_place:
        raise ArgumentError(f"{name} is updated, so it must be a NumPy array: it is {shown(value)}")
    if isinstance(value, np.generic) and not isinstance(value, float):
        return np.asarray(value)
    items = value if isinstance(value, list | tuple) else (value,)
    ints = all(map(is_integer, items))
    usable = [like] if like is not None and like in declared.dtypes else declared.dtypes
    integers = [dtype for dtype in usable if dtype.kind in "iu"]
    floats = [dtype for dtype in usable if dtype in FLOATS]
    if ints and integers:
        return from_numbers(name, _INT64 if _INT64 in integers else integers[0], value)
    if floats and items is not value and (ints or isinstance(value, float)):
        return from_numbers(name, FLOAT32 if FLOAT32 in floats else floats[0], value)
    raise DTypeError(
        f"{name} must be a NumPy array of {either(declared.dtypes)}: "
        f"it is a {type(value).__name__}, {shown(value)}"
    )


def from_numbers(name: str, dtype: DType, value: Any) -> Array:
    """A number, or a list of integers, as an array, unless it is out of the dtype's range."""
    try:
        if dtype.kind in "iu":
            # NumPy wraps its own integers around, but refuses Python's.
            plain = list(map(int, value)) if isinstance(value, list | tuple) else int(value)
            return np.array(plain, dtype)
        if not (65504.0 if dtype == np.float16 else FLOAT32_MAX) < abs(value) < np.inf:
            return np.array(float(value), dtype)
    except OverflowError:
        pass
    raise ArgumentError(f"{name} must be within the range of {dtype}: {name} is {shown(value)}")


def describe(declared: Input, value: Any) -> TensorDesc | TensorList:
    """An input as it lies, or as contiguous if no kernel could take it as it lies."""
    if not declared.is_list:
        return _describe(declared, value)
    described = (_describe(*each) for each in _declare_members(declared, value))
    return TensorList(TensorDesc(each.shape, each.dtype) for each in described)


def _describe(declared: Input, tensor: Array | TensorDesc) -> TensorDesc:
    shape = check_shape(declared, tensor.shape)
    if any(size < 0 for size in shape):
        raise ShapeError(f"tiling needs every size: {declared.name} is {shape}")
    dtype = declared.check_dtype(tensor.dtype)
    strides = values = None
    if isinstance(tensor, TensorDesc):
        strides, values = tensor.strides, _values_of(declared, tensor)
    elif is_native(tensor):
        strides = tuple(stride // tensor.itemsize for stride in tensor.strides)
    if declared.in_place or any(stride < 0 for stride in strides or ()):
        strides = None
    if not declared.value_dependent:
        return TensorDesc(shape, dtype, strides)
    if isinstance(tensor, np.ndarray):
        if tensor.size > 1 << 24:
            raise ShapeError(f"{declared.name} must have at most 2^24 elements: it is {shape}")
        values = tuple(tensor.ravel().tolist())
    if values is None:
        raise ArgumentError(f"tiling needs the values of {declared.name}")
    return TensorDesc(shape, dtype, strides, values)


def check_shape(declared: Input, value: Any) -> Shape:
    shape = as_shape(declared.name, value)
    if declared.scalar and shape != UNKNOWN_RANK and any(size not in (1, -1) for size in shape):
        raise ShapeError(f"{declared.name} must hold one element: {declared.name} is {shape}")
    return shape


def for_shape_rule(declared: Input, value: Any) -> Shape | TensorDesc | tuple[Any, ...]:
    """A shape; for a value-dependent input, a description that has the values if they are known."""
    if declared.is_list:
        return tuple(for_shape_rule(*each) for each in _declare_members(declared, value))
    if isinstance(value, UnreadValues):
        return value.of_dtype(declared.dtypes[0])
    if declared.value_dependent and isinstance(value, np.ndarray | np.integer | list | int):
        return _describe(declared, as_array(declared, value))
    shape = check_shape(declared, getattr(_number_as_array(declared, value), "shape", value))
    if declared.value_dependent:
        values = _values_of(declared, value) if isinstance(value, TensorDesc) else None
        reals = values and value.dtype.kind not in "iub"
        return TensorDesc(shape, value.dtype if reals else declared.dtypes[0], values=values)
    return shape


def for_dtype_rule(declared: Input, value: Any) -> DType:
    if declared.is_list and isinstance(value, list | tuple):
        value = _as_list(declared, value)[0]
    value = _number_as_array(declared, value)
    has_dtype = isinstance(value, np.ndarray | TensorDesc)
    return declared.check_dtype(value.dtype if has_dtype else value)


def _number_as_array(declared: Input, value: Any) -> Any:
    is_number = declared.scalar and isinstance(value, int | float)
    return as_array(declared, value) if is_number else value


def _values_of(declared: Input, tensor: TensorDesc) -> Shape | None:
    """Those of a value-dependent input, if an array of its dtype could hold them."""
    if not declared.value_dependent:
        return None
    if tensor.values and declared.check_dtype(tensor.dtype).kind in "iu":
        extremes = [min(tensor.values), max(tensor.values)]
        from_numbers(declared.name, declared.check_dtype(tensor.dtype), extremes)
    return tensor.values

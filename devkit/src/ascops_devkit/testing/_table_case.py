"""Makes the case that a row of a table describes."""

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascops import FLOATS, Array, DTypeError, Input, Operator, Plan, PluginError, Shape, TensorDesc
from ascops_devkit.testing._case import Case
from ascops_devkit.testing._floats import finfo
from ascops_devkit.testing._table_file import Row, SkipRow, is_shape
from ascops_devkit.testing._trial import ask

_MOST_ELEMENTS = 1 << 26  # The float64 reference needs gigabytes at this size.
_DEFAULT_RANGE = (-2, 2)
_WIDEST = 1e307  # The width of a range must be finite too.
_DTYPES = {"float": "float32", "fp32": "float32", "fp16": "float16", "bf16": "bfloat16"}


def case_of(row: Row, operator: Operator, seed: int) -> tuple[Case, list[str]]:
    """The case, and the row's attributes that the operator does not have."""
    shapes = _shapes(row, "input_shapes")
    if not 0 < len(shapes) <= len(operator.inputs):
        names = ", ".join(each.name for each in operator.inputs)
        raise row.refusal("input_shapes", f"a shape for each of {names}")
    _check_size("inputs", shapes)
    attrs = row.attributes()
    known = {each.name for each in operator.inputs} | {each.name for each in operator.attrs}
    unused = [name for name in attrs if name not in known]
    attrs = {name: value for name, value in attrs.items() if name in known}
    formats = for_each(row, "input_formats", len(shapes))
    if formats[0] is not None and any(attr.name == "format" for attr in operator.attrs):
        attrs.setdefault("format", str(formats[0]).upper())

    # A row's data does not depend on where the row stands.
    rng = np.random.default_rng([seed % 2**64, zlib.crc32(row.text("testcase_name").encode())])
    dtypes = for_each(row, "input_dtypes", len(shapes))
    excluded = _excluded(operator, attrs)
    inputs: list[Array | None] = []
    for declared, shape, name, limits in zip(
        operator.inputs, shapes, dtypes, _ranges(row, len(shapes)), strict=False
    ):
        values = attrs.pop(declared.name, None)
        if shape is None:
            inputs.append(None)
        elif values is None:
            dtype, avoid = declared.check_dtype(dtype_name(name)), excluded.get(declared.name)
            inputs.append(_random(rng, declared, shape, dtype, limits, avoid))
        else:
            inputs.append(_given(declared, shape, declared.check_dtype(dtype_name(name)), values))
    return Case(*inputs, **attrs), unused


def _excluded(operator: Operator, attrs: Mapping[str, Any]) -> Mapping[str, Any]:
    """By input, the one integer of its range that the operator would refuse."""
    try:
        rule = operator.companion("cases").excluded
    except (PluginError, AttributeError):
        return {}
    defaults = {each.name: each.default for each in operator.attrs}
    return dict(ask(rule, [], defaults | dict(attrs)))


def output_mismatches(row: Row, plan: Plan) -> list[str]:
    """Where the outputs that the row states are not those that the operator infers."""
    _check_size("outputs", [tensor.shape for tensor in plan.outputs.values() if tensor])
    count = len(plan.outputs)
    shapes = _shapes(row, "output_shapes") or [None] * count
    if len(shapes) != count:
        raise row.refusal("output_shapes", f"a shape for each of {', '.join(plan.outputs)}")
    problems = []
    dtypes = for_each(row, "output_dtypes", count)
    for (name, tensor), shape, dtype in zip(plan.outputs.items(), shapes, dtypes, strict=True):
        if tensor is None:
            if shape is not None:
                problems.append(f"{name}: the table says {shape}, and inference gives none")
            continue
        if shape is None or (shape == (1,) and tensor.size == 1):  # Tables write scalars so.
            shape = tensor.shape
        try:
            stated = TensorDesc(shape, tensor.dtype if dtype is None else dtype_name(dtype))
        except DTypeError:
            raise row.refusal("output_dtypes", "names of dtypes") from None
        if stated != tensor:
            problems.append(f"{name}: the table says {stated}, and inference gives {tensor}")
    return problems


def _shapes(row: Row, column: str) -> list[Shape | None]:
    value = row.value(column) or ()
    shapes = [value] if value and is_shape(value) else value
    if not isinstance(shapes, tuple | list) or not all(s is None or is_shape(s) for s in shapes):
        raise row.refusal(column, "tuples of known sizes, or None")
    return [None if shape is None else tuple(shape) for shape in shapes]


def _check_size(side: str, shapes: Sequence[Shape | None]) -> None:
    elements = sum(math.prod(filter(None, shape)) for shape in shapes if shape is not None)
    if elements > _MOST_ELEMENTS:
        raise SkipRow(f"the {side} must have at most 2^26 elements in all: they are {shapes}")


def for_each(row: Row, column: str, count: int, value: Any = None) -> list[Any]:
    """An entry for each tensor. A lone one applies to all."""
    value = row.value(column) if value is None else value
    entries = list(value or [None]) if isinstance(value, tuple | list) else [value]
    if len(entries) not in (1, count):
        raise row.refusal(column, f"one entry, or one for each of {count} tensors")
    return entries * (count // len(entries))


def dtype_name(name: Any) -> str:
    return _DTYPES.get(str(name).lower(), str(name).lower())


def _is_float(dtype: np.dtype[Any]) -> bool:
    return dtype in FLOATS or dtype.kind == "f"


def _ranges(row: Row, count: int) -> list[Sequence[float]]:
    column = "input_data_ranges"
    value = row.value(column)
    if isinstance(value, tuple | list) and any(isinstance(item, int | float) for item in value):
        value = [value]
    ranges: list[Sequence[float]] = []
    for entry in for_each(row, column, count, value):
        entry = entry or _DEFAULT_RANGE
        if not isinstance(entry, tuple | list) or len(entry) < 2:
            raise row.refusal(column, "a (min, max) for each input")
        ends = (d if end is None else end for end, d in zip(entry, _DEFAULT_RANGE, strict=False))
        limits = [*ends, *entry[2:]]
        numbers = all(type(n) is float or (type(n) is int and abs(n) <= 2**64) for n in limits)
        if not numbers or limits[0] > limits[1]:
            raise row.refusal(column, "numbers, with each min no more than its max")
        ranges.append(limits)
    return ranges


@np.errstate(all="ignore")
def _random(
    rng: np.random.Generator,
    declared: Input,
    shape: Shape,
    dtype: np.dtype[Any],
    limits: Sequence[float],
    avoid: object,
) -> Array:
    low, high, *wanted = limits
    if _is_float(dtype):
        largest = min(float(finfo(dtype).max), _WIDEST)
        if low < high:
            start, stop = np.clip([float(low), float(high)], -largest, largest)
            values = rng.uniform(start, stop, shape)
            wanted += [end for end in (low, high) if math.isinf(end)]
        else:
            values = np.full(shape, math.nan if math.isnan(high) else float(low))
    else:
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        low, high = max(low, least), min(high, most)
        if not low <= high or math.ceil(low) > high:
            raise SkipRow(
                f"the range of {declared.name} must hold a value of {dtype}: it is {limits}"
            )
        low, high = math.ceil(low), math.floor(high)
        if type(avoid) is int and low <= avoid <= high and low < high:
            values = rng.integers(low, high, shape, dtype)
            values += values >= avoid
        else:
            values = rng.integers(low, high, shape, dtype, endpoint=True)
    array = np.array(values).astype(dtype)
    if wanted := wanted[: array.size]:
        places = rng.choice(array.size, len(wanted), replace=False)
        array.flat[places] = _given(declared, (len(wanted),), dtype, wanted)
    return array


@np.errstate(all="ignore")
def _given(declared: Input, shape: Shape, dtype: np.dtype[Any], values: Any) -> Array:
    try:
        array = np.array(values, np.float64 if _is_float(dtype) else dtype)
        if _is_float(dtype) or np.array_equal(array, values):
            array = array.astype(dtype)
            return np.full(shape, array.flat[0]) if array.size == 1 else array.reshape(shape)
    except (ValueError, TypeError, OverflowError):
        pass
    raise SkipRow(
        f"the values of {declared.name} must fit {dtype} {shape}: they are {values!r:.100}"
    )

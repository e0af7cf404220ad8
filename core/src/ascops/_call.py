"""One kind of call, checked and planned once and then repeated on any arrays of that kind."""

import functools
import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ascops._arguments import as_array, from_numbers
from ascops._backends import Runner
from ascops._context import Target
from ascops._cpu import CpuBackend
from ascops._declaration import Input, Output
from ascops._dtypes import FLOAT32, DType, as_dtype
from ascops._errors import ArgumentError, DTypeError, ShapeError, shown
from ascops._memory import require_memory
from ascops._native import empty, float32, int64, uint64
from ascops._overlap import check_writes, same_elements
from ascops._plan import Plan
from ascops._tensors import Array, Shape, TensorDesc, TensorList, as_members, is_native
from ascops.lists import apply, flatten, members

Convert = Callable[[Any], Any]

_QUICK_CONVERTERS = {FLOAT32: float32, np.dtype(np.int64): int64, np.dtype(np.uint64): uint64}


class Declared(Protocol):
    """What a call needs to know of its operator."""

    inputs: ClassVar[Sequence[Input]]
    outputs: ClassVar[Sequence[Output]]


class Call(NamedTuple):
    """What native/caller.cpp does, in this order."""

    converts: tuple[Convert | None, ...]
    """For each input, what makes the array that the back end gets, unless it gets the input."""
    outputs: tuple[int | Callable[[], Any] | DType | None, ...]
    """For each output that is not in place: where it stands in `out`, what makes it, or None."""
    check: Callable[..., None] | None
    run: Runner
    results: tuple[int, ...]
    """Where each output stands among the inputs and the other outputs."""
    scope: tuple[Target, Plan | None]
    """The call's key holds their addresses, so they must live as long."""


def prepare(
    operator: Declared,
    scope: tuple[Target, Plan | None],
    plan: Plan,
    given: Sequence[Any],
    inputs: Sequence[Any],
    out: Sequence[Any] | None,
    check: Callable[..., None] | None,
) -> Call:
    """Makes every check that depends on the arguments' kinds, not their data."""
    arrays = {name: a for name, a in zip(plan.inputs, inputs, strict=True) if a is not None}
    arrays |= _check_outputs(plan, arrays, out)
    written = flatten({name: arrays.get(name) for name in plan.outputs})
    check_writes(flatten(arrays), written, _aliases(operator.outputs, arrays))

    tensors = {name: tensor for name, tensor in plan.tensors.items() if tensor}
    new = {name: _not_as_planned(tensor, arrays.get(name)) for name, tensor in tensors.items()}
    if isinstance(scope[0].backend, CpuBackend):
        loose = (each.name for each in operator.inputs if each.any_address)
        new |= {name: [] for name in loose if all(map(_is_packed, members(arrays.get(name))))}
    needed = sum(each.nbytes for some in new.values() for each in some)
    require_memory("the outputs, copies and workspace", needed + sum(plan.scratch_bytes.values()))

    converts: list[Convert | None] = [None] * len(inputs)
    for index, (declared, value) in enumerate(zip(operator.inputs, given, strict=False)):
        if value is None:
            continue
        if (tensor := tensors.get(declared.name)) is None:  # It is an empty list.
            converts[index] = lambda _: None
        elif new[declared.name] and not declared.in_place:
            converts[index] = functools.partial(_copy_input, tensor.dtype)
        elif declared.is_list:
            if any(type(member) is not np.ndarray for member in value):
                converts[index] = functools.partial(apply, np.asarray)
        elif type(value) is not np.ndarray:
            converts[index] = _converter(declared, value, tensor.dtype)
    outputs = tuple(
        position if name in arrays else _maker(tensor)
        for position, (name, tensor) in enumerate(plan.outputs.items())
        if name not in plan.inputs
    )
    index_of = list(plan.tensors).index
    run = scope[0].backend.prepare(operator, plan)
    if plan.fills:
        fills = [(index_of(name), value) for name, value in plan.fills.items()]
        run = functools.partial(_run_filled, run, fills)
    if staged := [name for name in plan.outputs if name in arrays and new[name]]:
        copies = [(index_of(name), tensors[name].dtype, name in plan.inputs) for name in staged]
        run = functools.partial(_run_on_copies, run, copies)
    return Call(tuple(converts), outputs, check, run, tuple(map(index_of, plan.outputs)), scope)


def _aliases(outputs: Sequence[Output], arrays: dict[str, Any]) -> set[tuple[str, str]]:
    """The pairs (input, output) that may be the very same elements."""
    pairs = [(output.may_be, output.name) for output in outputs if output.may_be]
    return {
        alias
        for pair in pairs
        for alias in zip(*(flatten({name: arrays.get(name)}) for name in pair), strict=False)
    }


def _not_as_planned(tensor: TensorDesc | TensorList, value: Any) -> list[TensorDesc]:
    """The tensor, or those of its members, for which the call needs a new array."""
    pairs = itertools.zip_longest(members(tensor), members(value))
    return [each for each, array in pairs if array is None or not _lies_as(array, each.strides)]


def _lies_as(array: Array, strides: Shape | None) -> bool:
    return is_native(array) and (array.flags.c_contiguous or strides is not None)


def _is_packed(array: Array) -> bool:
    return array.flags.c_contiguous and array.dtype.isnative


def _maker(tensor: TensorDesc | TensorList | None) -> Callable[[], Any] | None:
    if isinstance(tensor, TensorList):
        return lambda: tuple([empty(each.shape, each.dtype) for each in tensor])
    return None if tensor is None else functools.partial(empty, tensor.shape, tensor.dtype)


def _contiguous(dtype: DType, is_read: bool, array: Array) -> Array:
    """The array itself if a kernel can take it, as may be so for some members of a list."""
    if _lies_as(array, None):
        return np.asarray(array)
    copy = empty(array.shape, dtype)
    if is_read:
        copy[...] = array
    return copy


def _copy_input(dtype: DType, value: Any) -> Any:
    return apply(functools.partial(_contiguous, dtype, True), value)


def _run_on_copies(
    run: Runner, copies: list[tuple[int, DType, bool]], arrays: tuple[Any, ...]
) -> None:
    """For the caller's arrays that a kernel cannot write as they lie."""
    staged = list(arrays)
    for index, dtype, is_read in copies:
        staged[index] = apply(functools.partial(_contiguous, dtype, is_read), arrays[index])
    run(tuple(staged))
    for index, _, _ in copies:
        for array, copy in zip(members(arrays[index]), members(staged[index]), strict=True):
            if copy is not array:
                array[...] = copy


def _run_filled(run: Runner, fills: list[tuple[int, float]], arrays: tuple[Any, ...]) -> None:
    """On new arrays, so that a run that fails leaves the caller's as they were."""
    filled = list(arrays)
    for index, value in fills:
        filled[index] = apply(functools.partial(np.full_like, fill_value=value), arrays[index])
    run(tuple(filled))
    for index, _ in fills:
        for array, result in zip(members(arrays[index]), members(filled[index]), strict=True):
            array[...] = result


def describe_out(declared: Sequence[Output], out: Any) -> tuple[Any, ...]:
    """What a caller's `out` says of each output: a `TensorDesc`, a `TensorList` or None."""
    if out is None:
        return (None,) * len(declared)
    _check_count([each.name for each in declared], out)

    def described(name: str, value: Any) -> TensorDesc:
        if not isinstance(value, np.ndarray | TensorDesc):
            raise ArgumentError(f"out's {name} must be a NumPy array: it is {shown(value)}")
        return TensorDesc(value.shape, value.dtype)

    def whole(output: Output, value: Any) -> TensorDesc | TensorList:
        if not output.is_list:
            return described(output.name, value)
        return TensorList(described(*each) for each in as_members(output.name, value).items())

    pairs = zip(declared, out, strict=True)
    return tuple(None if value is None else whole(each, value) for each, value in pairs)


def _check_count(names: Collection[str], out: object) -> None:
    if not isinstance(out, tuple) or len(out) != len(names):
        received = f"it has {len(out)}" if isinstance(out, tuple) else f"it is {shown(out)}"
        raise ArgumentError(f"out must have an array for each of {', '.join(names)}: {received}")


def _check_outputs(plan: Plan, inputs: dict[str, Any], out: Sequence[Any] | None) -> dict[str, Any]:
    """The arrays of `out` that are not in place, by name. None in `out` asks for a new one."""
    if out is None:
        return {}
    _check_count(plan.outputs, out)
    outputs = {}
    updated = flatten(inputs)
    for (name, tensor), value in zip(plan.outputs.items(), out, strict=True):
        if value is None:
            continue
        if tensor is None:
            raise ArgumentError(
                f"this call has no {name}, so out's {name} must be None: it is {shown(value)}"
            )
        is_list, count = isinstance(tensor, TensorList), len(members(tensor))
        if is_list and not (isinstance(value, tuple) and len(value) == count):
            raise ArgumentError(
                f"out's {name} must be a list of {count} arrays: it is {shown(value)}"
            )
        described = flatten({name: tensor}).items()
        for (label, each), array in zip(described, value if is_list else [value], strict=True):
            _check_output(label, each, array, updated.get(label))
        if name not in inputs:
            outputs[name] = value
    return outputs


def _check_output(name: str, tensor: TensorDesc, array: object, updated: Array | None) -> None:
    if not isinstance(array, np.ndarray):
        raise ArgumentError(f"out's {name} must be a NumPy array: it is {shown(array)}")
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        raise ArgumentError(f"out's {name} cannot be a masked array, whose mask would stay")
    if array.shape != tensor.shape:
        raise ShapeError(f"out's {name} must have shape {tensor.shape}: it is {array.shape}")
    if as_dtype(name, array.dtype) != tensor.dtype:
        raise DTypeError(f"out's {name} must be {tensor.dtype}: it is {array.dtype}")
    if updated is not None and array.size and not same_elements(array, updated):
        raise ArgumentError(f"{name} is updated in place, so out's {name} must be that input")


def _converter(declared: Input, value: object, dtype: DType) -> Convert:
    if not isinstance(value, int | float | list | tuple):
        return functools.partial(as_array, declared)
    convert = functools.partial(from_numbers, declared.name, dtype)
    quick = _QUICK_CONVERTERS.get(dtype)
    return functools.partial(quick, convert) if quick else convert

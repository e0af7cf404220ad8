"""One kind of call, checked and planned once and then repeated on any arrays of that kind."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascops._arguments import as_array, from_numbers
from ascops._backends import Runner
from ascops._context import Target
from ascops._declaration import Input
from ascops._dtypes import FLOAT32, DType, as_dtype
from ascops._errors import ArgumentError, DTypeError, ShapeError, shown
from ascops._memory import require_memory
from ascops._native import empty, float32, uint64
from ascops._overlap import check_writes, same_elements
from ascops._plan import Plan
from ascops._tensors import Array, TensorDesc, is_native

if TYPE_CHECKING:
    from ascops._operator import Operator

Convert = Callable[[Any], Array]


class Call(NamedTuple):
    """What native/caller.cpp does, in this order."""

    converts: tuple[Convert | None, ...]
    """For each input, what makes the array that the back end gets, unless it gets the input."""
    outputs: tuple[int | Callable[[], Array] | None, ...]
    """For each output that is not in place: where it stands in `out`, what makes it, or None."""
    check: Callable[..., None] | None
    run: Runner
    results: tuple[int, ...]
    """Where each output stands among the inputs and the other outputs."""
    scope: tuple[Target, Plan | None]
    """The call's key holds their addresses, so they must live as long."""


def prepare(
    operator: "Operator",
    scope: tuple[Target, Plan | None],
    plan: Plan,
    given: Sequence[Any],
    inputs: Sequence[Array | None],
    out: Sequence[Any] | None,
) -> Call:
    """Makes every check that depends on the arguments' kinds, not their data."""
    arrays = {name: a for name, a in zip(plan.inputs, inputs, strict=True) if a is not None}
    arrays |= _check_outputs(plan, arrays, out)
    aliases = [(output.may_be, output.name) for output in operator.outputs]
    check_writes(arrays, [name for name in plan.outputs if name in arrays], aliases)

    tensors = {name: tensor for name, tensor in plan.tensors.items() if tensor}
    new = [
        name for name in tensors if name not in arrays or not _lies_as(arrays[name], tensors[name])
    ]
    needed = sum(plan.scratch_bytes.values()) + sum(tensors[name].nbytes for name in new)
    require_memory("the outputs, copies and workspace", needed)

    converts: list[Convert | None] = [None] * len(inputs)
    for index, (declared, value) in enumerate(zip(operator.inputs, given, strict=False)):
        if declared.name in new and not declared.in_place:
            converts[index] = functools.partial(_copy, declared, tensors[declared.name])
        elif value is not None and type(value) is not np.ndarray:
            converts[index] = _converter(declared, value, tensors[declared.name].dtype)
    outputs = tuple(
        position if name in arrays else _maker(tensor)
        for position, (name, tensor) in enumerate(plan.outputs.items())
        if name not in plan.inputs
    )
    index_of = list(plan.tensors).index
    run = scope[0].backend.prepare(operator, plan)
    if staged := [name for name in new if name in plan.outputs and name in arrays]:
        copies = [(index_of(name), tensors[name], name in plan.inputs) for name in staged]
        run = functools.partial(_run_on_copies, run, copies)
    check = None
    if operator._checks_values and (rule := operator._rules.get("check_values")):
        check = functools.partial(rule.function, operator, **rule.wanted(plan.attrs))
    return Call(tuple(converts), outputs, check, run, tuple(map(index_of, plan.outputs)), scope)


def _maker(tensor: TensorDesc | None) -> Callable[[], Array] | None:
    return None if tensor is None else functools.partial(empty, tensor.shape, tensor.dtype)


def _run_on_copies(
    run: Runner, copies: list[tuple[int, TensorDesc, bool]], arrays: tuple[Any, ...]
) -> None:
    """For the caller's arrays that a kernel cannot write as they lie."""
    staged = list(arrays)
    for index, tensor, is_read in copies:
        staged[index] = empty(tensor.shape, tensor.dtype)
        if is_read:
            staged[index][...] = arrays[index]
    run(tuple(staged))
    for index, _, _ in copies:
        arrays[index][...] = staged[index]


def _check_outputs(
    plan: Plan, inputs: dict[str, Array], out: Sequence[Any] | None
) -> dict[str, Array]:
    """The arrays of `out` that are not in place, by name. None in `out` asks for a new one."""
    if out is None:
        return {}
    if not isinstance(out, tuple) or len(out) != len(plan.outputs):
        received = f"it has {len(out)}" if isinstance(out, tuple) else f"it is {shown(out)}"
        raise ArgumentError(
            f"out must have an array for each of {', '.join(plan.outputs)}: {received}"
        )
    outputs = {}
    for (name, tensor), array in zip(plan.outputs.items(), out, strict=True):
        if array is None:
            continue
        if tensor is None:
            raise ArgumentError(
                f"this call has no {name}, so out's {name} must be None: it is {shown(array)}"
            )
        if not isinstance(array, np.ndarray):
            raise ArgumentError(f"out's {name} must be a NumPy array: it is {shown(array)}")
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            raise ArgumentError(f"out's {name} cannot be a masked array, whose mask would stay")
        if array.shape != tensor.shape:
            raise ShapeError(f"out's {name} must have shape {tensor.shape}: it is {array.shape}")
        if as_dtype(name, array.dtype) != tensor.dtype:
            raise DTypeError(f"out's {name} must be {tensor.dtype}: it is {array.dtype}")
        if name not in inputs:
            outputs[name] = array
        elif array.size and not same_elements(array, inputs[name]):
            raise ArgumentError(f"{name} is updated in place, so out's {name} must be that input")
    return outputs


def _lies_as(array: Array, tensor: TensorDesc) -> bool:
    return is_native(array) and (array.flags.c_contiguous or tensor.strides is not None)


def _converter(declared: Input, value: object, dtype: DType) -> Convert:
    if not isinstance(value, int | float | list | tuple):
        return functools.partial(as_array, declared)
    convert = functools.partial(from_numbers, declared.name, dtype)
    if dtype == np.uint64:
        return functools.partial(uint64, convert)
    return functools.partial(float32, convert) if dtype == FLOAT32 else convert


def _copy(declared: Input, tensor: TensorDesc, value: Any) -> Array:
    copy = empty(tensor.shape, tensor.dtype)
    copy[...] = as_array(declared, value)
    return copy

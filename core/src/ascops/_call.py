"""One kind of call, checked and planned once and then repeated on any arrays of that kind."""

import functools
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from ascops._arguments import as_array, from_numbers
from ascops._backends import Backend
from ascops._dtypes import as_dtype
from ascops._errors import ArgumentError, DTypeError, ShapeError, shown
from ascops._memory import require_memory
from ascops._overlap import check_writes, same_elements
from ascops._plan import Plan
from ascops._tensors import Array, TensorDesc, empty, is_native

if TYPE_CHECKING:
    from ascops._operator import Operator

_ALIGN_FROM_BYTES = 1 << 18  # Below this, aligning an output costs more than it saves.

Convert = Callable[[Any], Array]


class Call:
    """The constructor makes every check that depends on the arguments' kinds, not their data."""

    launched: Plan | None = None
    """The caller's own plan, if there was one."""

    def __init__(
        self,
        operator: "Operator",
        backend: Backend,
        plan: Plan,
        given: Sequence[Any],
        inputs: Sequence[Array | None],
        out: Sequence[Any] | None,
    ) -> None:
        arrays = {name: a for name, a in zip(plan.inputs, inputs, strict=True) if a is not None}
        arrays |= _check_outputs(plan, arrays, out)
        aliases = [(output.may_be, output.name) for output in operator.outputs]
        check_writes(arrays, [name for name in plan.outputs if name in arrays], aliases)

        names = list(plan.tensors)
        self._absent = (None,) * (len(inputs) - len(given))
        self._results = _picker([names.index(name) for name in plan.outputs])
        # For each output that is not in place: where it stands in `out`, and how to make it.
        self._outputs = [
            (position, None if name in arrays else _allocator(tensor))
            for position, (name, tensor) in enumerate(plan.outputs.items())
            if name not in plan.inputs
        ]
        self._converts: list[tuple[int, Convert]] = [
            (index, _converter(operator, index, value, array))
            for index, (value, array) in enumerate(zip(given, inputs, strict=False))
            if array is not None and type(value) is not np.ndarray
        ]
        self._copy_backs = []
        needed = plan.workspace_bytes
        for index, (name, tensor) in enumerate(plan.tensors.items()):
            if tensor is None or (name in arrays and _lies_as(arrays[name], tensor)):
                continue
            needed += tensor.nbytes
            if name in arrays:
                stage = _copy if name in plan.inputs else _blank
                self._converts.append((index, functools.partial(stage, tensor)))
                if name in plan.outputs:
                    self._copy_backs.append(index)
        require_memory("the outputs, copies and workspace", needed)
        rule = operator._rules.get("check_values")
        self._inputs = len(inputs)
        self._check = rule and functools.partial(rule.function, operator, **rule.wanted(plan.attrs))
        self._run = backend.prepare(operator, plan)

    def run(self, inputs: tuple[Any, ...], out: Any) -> tuple[Array, ...]:
        arrays = inputs + self._absent
        for position, allocate in self._outputs:
            arrays += (allocate() if allocate else out[position],)
        if self._converts or self._check:
            self._run_staged(arrays)
        else:
            self._run(arrays)
        return self._results(arrays)

    def _run_staged(self, arrays: tuple[Any, ...]) -> None:
        staged = list(arrays)
        for index, convert in self._converts:
            staged[index] = convert(staged[index])
        if self._check:
            self._check(*staged[: self._inputs])
        self._run(tuple(staged))
        for index in self._copy_backs:
            arrays[index][...] = staged[index]


def _picker(indices: list[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    if len(indices) == 1:
        return itemgetter(slice(indices[0], indices[0] + 1))
    return itemgetter(*indices)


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


def _allocator(tensor: TensorDesc) -> Callable[[], Array]:
    if tensor.nbytes < _ALIGN_FROM_BYTES:
        return functools.partial(np.empty, tensor.shape, tensor.dtype)
    return functools.partial(empty, tensor)


def _converter(operator: "Operator", index: int, value: object, array: Array) -> Convert:
    declared = operator.inputs[index]
    if isinstance(value, int | float | list | tuple):
        return functools.partial(from_numbers, declared.name, array.dtype)
    return functools.partial(as_array, declared)


def _copy(tensor: TensorDesc, array: Array) -> Array:
    return np.array(array, tensor.dtype, order="C")


def _blank(tensor: TensorDesc, _: Array) -> Array:
    return empty(tensor)

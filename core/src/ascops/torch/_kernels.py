"""What runs when PyTorch calls an operator, on tensors with data or without."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ascops._errors import AscopsError, DTypeError
from ascops._operator import Operator
from ascops._tensors import Array
from ascops.torch._inference import empty_outputs
from ascops.torch._schema import own_attrs, packed, returned
from ascops.torch._tensors import as_tensor, borrow_array

Kernel = Callable[..., Any]


class Runner:
    """Calls an operator on arrays, and gives tensors."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._takes_dtypes = any(attr.type is np.dtype for attr in operator.attrs)
        self._results = [
            (i, _as_tensors if operator.outputs[i].is_list else _as_tensor)
            for i in returned(operator)
        ]

    def all(self, arrays: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        outputs = self._run(arrays, attrs)
        return packed([convert(outputs[i]) for i, convert in self._results])

    def first(self, arrays: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        i, convert = self._results[0]
        return convert(self._run(arrays, attrs)[i])

    def _run(self, arrays: Sequence[Any], attrs: Mapping[str, Any]) -> tuple[Any, ...]:
        try:
            # The core allocates the outputs: NumPy asks for huge pages, and PyTorch does not.
            return self._operator(*arrays, **own_attrs(attrs) if self._takes_dtypes else attrs)
        except AscopsError as error:
            _reword(error, self._operator)
            raise


def kernel(operator: Operator, runner: Runner) -> Kernel:
    names = [each.name for each in operator.inputs]
    borrows = [_borrow_list if each.is_list else borrow_array for each in operator.inputs]

    def run(*tensors: Any, **attrs: Any) -> Any:
        try:
            arrays = [
                None if tensor is None else borrows[i](tensor, names[i])
                for i, tensor in enumerate(tensors)
            ]
        except AscopsError as error:
            _reword(error, operator)
            raise
        return runner.all(arrays, attrs)

    return run


def _borrow_list(tensors: Any, name: str) -> list[Array]:
    return [borrow_array(tensor, f"{name}[{i}]") for i, tensor in enumerate(tensors)]


def _as_tensor(array: Any) -> Any:
    return None if array is None else as_tensor(array)


def _as_tensors(arrays: Any) -> Any:
    return list(map(as_tensor, arrays or ()))


def shape_only_kernel(operator: Operator) -> Kernel:
    def infer(*tensors: Any, **attrs: Any) -> Any:
        try:
            return packed(empty_outputs(operator, tensors, own_attrs(attrs)))
        except AscopsError as error:
            _reword(error, operator)
            raise

    return infer


def _reword(error: AscopsError, operator: Operator) -> None:
    error.operator = error.operator or operator.name
    if isinstance(error, DTypeError):
        error.args = (re.sub(r"\.astype\('(\w+)'\)", r".to(torch.\1)", str(error.args[0])),)

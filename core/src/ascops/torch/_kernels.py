"""What runs when PyTorch calls an operator, on tensors with data or without."""

import re
from collections.abc import Callable
from typing import Any

from ascops._errors import AscopsError, DTypeError
from ascops._operator import Operator
from ascops._tensors import Array
from ascops.torch._inference import empty_outputs
from ascops.torch._schema import own_attrs, packed, returned, takes_dtypes
from ascops.torch._tensors import as_tensor, borrow_array

Kernel = Callable[..., Any]


def kernel(operator: Operator) -> Kernel:
    names = [each.name for each in operator.inputs]
    borrows = [_borrow_list if each.is_list else borrow_array for each in operator.inputs]
    results = [(i, operator.outputs[i].is_list) for i in returned(operator)]
    convert_attrs = takes_dtypes(operator)

    def run(*tensors: Any, **attrs: Any) -> Any:
        try:
            arrays = [
                None if tensor is None else borrows[i](tensor, names[i])
                for i, tensor in enumerate(tensors)
            ]
            # The core allocates the outputs: NumPy asks for huge pages, and PyTorch does not.
            outputs = operator(*arrays, **own_attrs(attrs) if convert_attrs else attrs)
        except AscopsError as error:
            reword(error, operator)
            raise
        return packed([as_tensors(outputs[i] or () if many else outputs[i]) for i, many in results])

    return run


def _borrow_list(tensors: Any, name: str) -> list[Array]:
    return [borrow_array(tensor, f"{name}[{i}]") for i, tensor in enumerate(tensors)]


def as_tensors(output: Any) -> Any:
    if isinstance(output, tuple):
        return list(map(as_tensor, output))
    return None if output is None else as_tensor(output)


def shape_only_kernel(operator: Operator) -> Kernel:
    def infer(*tensors: Any, **attrs: Any) -> Any:
        try:
            return packed(empty_outputs(operator, tensors, own_attrs(attrs)))
        except AscopsError as error:
            reword(error, operator)
            raise

    return infer


def reword(error: AscopsError, operator: Operator) -> None:
    error.operator = error.operator or operator.name
    if isinstance(error, DTypeError):
        error.args = (re.sub(r"\.astype\('(\w+)'\)", r".to(torch.\1)", str(error.args[0])),)

"""What runs when PyTorch calls an operator, on tensors with data or without."""

import re
from collections.abc import Callable
from typing import Any

from ascops._errors import AscopsError, DTypeError
from ascops._operator import Operator
from ascops.torch._inference import empty_outputs
from ascops.torch._schema import own_attrs, packed, returned
from ascops.torch._tensors import as_tensor, borrow_array

Kernel = Callable[..., Any]


def kernel(operator: Operator) -> Kernel:
    names, results = [each.name for each in operator.inputs], returned(operator)

    def run(*tensors: Any, **attrs: Any) -> Any:
        try:
            pairs = zip(tensors, names[: len(tensors)], strict=True)
            arrays = [
                None if tensor is None else borrow_array(tensor, name) for tensor, name in pairs
            ]
            # The core allocates the outputs: NumPy asks for huge pages, and PyTorch does not.
            outputs = operator(*arrays, **own_attrs(attrs))
            return packed([None if outputs[i] is None else as_tensor(outputs[i]) for i in results])
        except AscopsError as error:
            _reword(error, operator)
            raise

    return run


def shape_only_kernel(operator: Operator) -> Kernel:
    def infer(*tensors: Any, **attrs: Any) -> Any:
        absent = (None,) * (len(operator.inputs) - len(tensors))
        try:
            return packed(empty_outputs(operator, tensors + absent, own_attrs(attrs)))
        except AscopsError as error:
            _reword(error, operator)
            raise

    return infer


def _reword(error: AscopsError, operator: Operator) -> None:
    error.operator = error.operator or operator.name
    if isinstance(error, DTypeError):
        error.args = (re.sub(r"\.astype\('(\w+)'\)", r".to(torch.\1)", str(error.args[0])),)

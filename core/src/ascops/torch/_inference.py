"""The shape-only kernel: an operator's own rules, run on PyTorch's symbolic sizes."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from ascops._arguments import bind_inputs
from ascops._declaration import Input, Output
from ascops._dtypes import DType
from ascops._errors import ArgumentError, AscopsError, ShapeError
from ascops._operator import Operator
from ascops._tensors import UNKNOWN_RANK, Shape, TensorDesc
from ascops.lists import apply, flatten
from ascops.shapes import UNKNOWN
from ascops.torch._schema import returned
from ascops.torch._tensors import numpy_dtype, torch_dtype


def empty_outputs(
    operator: Operator, tensors: Sequence[Any], attrs: Mapping[str, Any]
) -> list[Any]:
    pairs = bind_inputs(operator.inputs, tensors)
    named = flatten({each.name: tensor for each, tensor in pairs})
    devices = {name: tensor.device for name, tensor in named.items()}
    if len(set(devices.values())) > 1:
        received = ", ".join(f"{name} is on {device}" for name, device in devices.items())
        raise ArgumentError(f"the inputs must be on one device: {received}")
    device = next(iter(devices.values()), torch.device("cpu"))
    dtypes = operator.infer_dtype(*(_dtype(each, tensor) for each, tensor in pairs), **attrs)
    shapes = _shapes(operator, pairs, attrs)

    def result(output: Output, shape: Any, dtype: DType) -> Any:
        def empty(shape: Shape) -> torch.Tensor:
            sizes = _sizes(output.name, shape, device)
            return torch.empty(sizes, dtype=torch_dtype(dtype, output.name), device=device)

        if output.is_list:
            return list(map(empty, shape or ()))
        return None if shape is None else empty(shape)

    return [result(operator.outputs[i], shapes[i], dtypes[i]) for i in returned(operator)]


def _dtype(declared: Input, value: Any) -> Any:
    """A list is described whole, so that its members' dtypes are compared."""
    return apply(lambda tensor: TensorDesc((), numpy_dtype(tensor.dtype, declared.name)), value)


def _shapes(
    operator: Operator, pairs: Sequence[tuple[Input, Any]], attrs: Mapping[str, Any]
) -> tuple[Shape, ...]:
    from torch.fx.experimental import symbolic_shapes  # Slow to import.

    def infer(size: Callable[[Any], Any]) -> tuple[Shape, ...]:
        given = [apply(functools.partial(_described, each, size), t) for each, t in pairs]
        # The public infer_shape turns sizes into ints, which would tie a graph to one shape.
        return operator._infer("infer_shape", given, attrs, lambda _, shape: tuple(shape))

    def without_data(size: Any) -> Any:
        return UNKNOWN if symbolic_shapes.free_unbacked_symbols(size) else size

    try:
        return infer(lambda size: size)
    except symbolic_shapes.GuardOnDataDependentSymNode:
        return infer(without_data)
    except AscopsError:
        raise
    except (TypeError, AttributeError):
        # The rule needs real ints, to hash them for instance. Each new shape then compiles anew.
        return infer(lambda size: int(without_data(size)))


def _described(
    declared: Input, size: Callable[[Any], Any], tensor: torch.Tensor
) -> Shape | TensorDesc:
    shape = tuple(map(size, tensor.shape))
    if not declared.value_dependent:
        return shape
    description = TensorDesc((), numpy_dtype(tensor.dtype))
    vars(description)["shape"] = shape  # The constructor, too, would turn sizes into ints.
    return description


def _sizes(name: str, shape: Shape, device: torch.device) -> list[Any]:
    unknown = [isinstance(size, int) and size < 0 for size in shape]
    if any(unknown) and (str(device) == "meta" or (all(unknown) and shape == UNKNOWN_RANK)):
        raise ShapeError(f"the shape of {name} must be known without data: it is {shape}")
    return [
        torch.library.get_ctx().new_dynamic_size() if depends_on_data else size
        for size, depends_on_data in zip(shape, unknown, strict=True)
    ]

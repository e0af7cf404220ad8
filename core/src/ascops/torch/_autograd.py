"""An operator's registered gradient as a plain autograd function, which needs no dispatcher."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ascops._errors import ArgumentError
from ascops._operator import Operator

Forward = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def recorder(operator: Operator, name: str, definition: Any, run: Forward) -> Forward | None:
    """`run`, recorded for backward as the dispatcher would record it. Lists need the dispatcher.

    `definition` is what `torch.library.custom_op` gave. It may get its formula at any time.
    """
    if any(each.is_list for side in (operator.inputs, operator.outputs) for each in side):
        return None
    absent = (None,) * len(operator.inputs)
    defaults = {
        attr.name: None if attr.type is np.dtype else attr.check(attr.default)
        for attr in operator.attrs
        if not attr.required
    }

    def forward(ctx: Any, *arguments: Any) -> Any:
        tensors, attrs = arguments[:-1], arguments[-1]
        output = run(tensors, attrs)
        if save := definition._setup_context_fn:
            keywords = {"keyword_only_inputs": defaults | attrs} if operator.attrs else {}
            save(ctx=ctx, inputs=tensors + absent[len(tensors) :], output=output, **keywords)
        return output

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        needed = ctx.needs_input_grad
        ctx.needs_input_grad = needed[:-1]
        try:
            results = definition._backward_fn(ctx, *gradients)
        finally:
            ctx.needs_input_grad = needed
        return (*results, None) if isinstance(results, tuple) else (results, None)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    function: Any = type(f"ascops_{name}_", (torch.autograd.Function,), methods)

    def record(tensors: tuple[Any, ...], attrs: dict[str, Any]) -> Any:
        if definition._backward_fn is None:
            return None
        while tensors[-1] is None:  # The dispatcher leaves these out, and a formula may rely on it.
            tensors = tensors[:-1]
        try:
            return function.apply(*tensors, attrs)
        except ArgumentError:  # The dispatcher converts some attributes, such as a tensor.
            return None

    return record

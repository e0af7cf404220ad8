"""Conv2DV2's gradient, and the transposed convolution's.

The gradients' operators take a shape as a tensor, whose values a compiled graph does not know.
These twins take it as sizes, with Conv2DV2's attributes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ascops.torch import as_tensor, borrow_array, call
from ascops_conv._functions.gradients import filter_gradient, input_gradient
from ascops_conv._functions.layers import uncropped

_ATTRS = {
    **dict.fromkeys(("strides", "pads", "dilations"), "int[]"),
    "groups": "int",
    **dict.fromkeys(("data_format", "pad_mode", "filter_format"), "str"),
}


def _define(name: str, tensors: str, function: Any) -> Any:
    attrs = ", ".join(f"{kind} {name}" for name, kind in _ATTRS.items())
    schema = f"({tensors}, SymInt[] size, *, {attrs}) -> Tensor"
    return torch.library.custom_op(f"ascops_conv::{name}", function, mutates_args=(), schema=schema)


def _transposed(
    dy: Tensor, filter: Tensor, bias: Tensor | None, size: Sequence[int], **attrs: Any
) -> Tensor:
    arrays = borrow_array(filter, "filter"), borrow_array(dy, "out_backprop")
    added = None if bias is None else borrow_array(bias, "bias")
    return as_tensor(input_gradient(tuple(size), *arrays, added, _own(attrs)))


def _filter_gradient(x: Tensor, dy: Tensor, size: Sequence[int], **attrs: Any) -> Tensor:
    return as_tensor(filter_gradient(borrow_array(x), tuple(size), borrow_array(dy), _own(attrs)))


def _own(attrs: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in attrs.items()}


TRANSPOSED = _define("transposed", "Tensor dy, Tensor filter, Tensor? bias", _transposed)
TRANSPOSED.register_fake(lambda dy, filter, bias, size, **_: dy.new_empty(size))
_FILTER = _define("filter_gradient", "Tensor x, Tensor dy", _filter_gradient)
_FILTER.register_fake(lambda x, dy, size, **_: x.new_empty(size))


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.attrs = {name: keyword_only_inputs[name] for name in _ATTRS}


def _bias_gradient(ctx: Any, grad: Tensor) -> Tensor | None:
    if not any(ctx.needs_input_grad[2:3]):  # The dispatcher drops an absent last input.
        return None
    result: Tensor = call("bias_add_grad", grad, data_format=ctx.attrs["data_format"])
    return result


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    (x, filter), needs, grad = ctx.saved_tensors, ctx.needs_input_grad, grad.contiguous()
    return (
        TRANSPOSED(grad, filter, None, x.shape, **ctx.attrs) if needs[0] else None,
        _FILTER(x, grad, filter.shape, **ctx.attrs) if needs[1] else None,
        _bias_gradient(ctx, grad),
    )


def _transposed_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    (dy, filter), needs, grad = ctx.saved_tensors, ctx.needs_input_grad, grad.contiguous()
    dx = call("conv2d_v2", grad, filter, **uncropped(_own(ctx.attrs))) if needs[0] else None
    return (
        dx if dx is None else dx[tuple(map(slice, dy.shape))],
        _FILTER(grad, dy, filter.shape, **ctx.attrs) if needs[1] else None,
        _bias_gradient(ctx, grad),
        None,
    )


torch.library.register_autograd("ascops::conv2d_v2", _backward, setup_context=_save)
TRANSPOSED.register_autograd(_transposed_backward, setup_context=_save)

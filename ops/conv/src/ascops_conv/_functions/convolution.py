"""Convolutions and their gradients, with PyTorch's arguments."""

from ascops import Array, Attr, ShapeError
from ascops.front import plain_array
from ascops.shapes import with_rank
from ascops_conv._functions.gradients import filter_gradient, input_gradient
from ascops_conv._functions.layers import (
    Attrs,
    Steps,
    attributes,
    in_own_words,
    transposed_shape,
    uncropped,
)
from ascops_conv.bias_add_grad.definition import BiasAddGrad
from ascops_conv.conv2d_v2.definition import Conv2DV2

_CONVOLVE, _BIAS_GRADIENT = Conv2DV2(), BiasAddGrad()
_FORMAT = Attr("format", str, choices=("NCHW", "NHWC"))

_direct = in_own_words(x="input", filter="weight", out_backprop="grad")


@_direct
def conv2d(
    input: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
    *,
    format: str = "NCHW",
    out: Array | None = None,
) -> Array:
    """`torch.nn.functional.conv2d`, of [N, C, H, W] with a weight of [O, C / groups, kH, kW].

    With `format="NHWC"`, the channels are last in the input, the weight and the result.
    """
    attrs = _attributes(format, stride, padding, dilation, groups)
    return _CONVOLVE(input, weight, bias, out=(out,), **attrs)[0]


@_direct
def conv2d_grad(
    grad: Array,
    input: Array,
    weight: Array,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
    *,
    format: str = "NCHW",
) -> tuple[Array, Array, Array]:
    """The gradients for `input`, `weight` and the bias."""
    attrs = _attributes(format, stride, padding, dilation, groups)
    dy, x, w = _arrays(4, grad=grad, input=input, weight=weight)
    return _gradients(dy, x, w, attrs)


@_direct
def conv1d(
    input: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
) -> Array:
    """`torch.nn.functional.conv1d`, of [N, C, L] with a weight of [O, C / groups, K]."""
    attrs = attributes(1, stride, padding, dilation, groups, "NCHW", "NCHW")
    rows = (each[:, :, None] for each in _arrays(3, input=input, weight=weight))
    return _CONVOLVE(*rows, bias, **attrs)[0][:, :, 0]


@_direct
def conv1d_grad(
    grad: Array,
    input: Array,
    weight: Array,
    stride: Steps = 1,
    padding: Steps | str = 0,
    dilation: Steps = 1,
    groups: int = 1,
) -> tuple[Array, Array, Array]:
    """The gradients for `input`, `weight` and the bias."""
    attrs = attributes(1, stride, padding, dilation, groups, "NCHW", "NCHW")
    dy, x, w = (each[:, :, None] for each in _arrays(3, grad=grad, input=input, weight=weight))
    dx, dw, db = _gradients(dy, x, w, attrs)
    return dx[:, :, 0], dw[:, :, 0], db


@in_own_words(filter="weight", out_backprop="input", x="the result", input_size="the result")
def conv_transpose2d(
    input: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Steps = 1,
    padding: Steps = 0,
    output_padding: Steps = 0,
    groups: int = 1,
    dilation: Steps = 1,
    *,
    format: str = "NCHW",
) -> Array:
    """`torch.nn.functional.conv_transpose2d`. The weight is [C, O / groups, kH, kW].

    With `format="NHWC"`, axis 1 of the input, the weight and the result is last.
    """
    attrs = _attributes(format, stride, padding, dilation, groups)
    x, w = _arrays(4, input=input, weight=weight)
    shape, attrs = transposed_shape(x.shape, w.shape, output_padding, attrs)
    return input_gradient(shape, w, x, bias, attrs)


@in_own_words(filter="weight", filter_size="weight", out_backprop="input", x="grad")
def conv_transpose2d_grad(
    grad: Array,
    input: Array,
    weight: Array,
    stride: Steps = 1,
    padding: Steps = 0,
    output_padding: Steps = 0,
    groups: int = 1,
    dilation: Steps = 1,
    *,
    format: str = "NCHW",
) -> tuple[Array, Array, Array]:
    """The gradients for `input`, `weight` and the bias."""
    attrs = _attributes(format, stride, padding, dilation, groups)
    dy, x, w = _arrays(4, grad=grad, input=input, weight=weight)
    shape, attrs = transposed_shape(x.shape, w.shape, output_padding, attrs)
    if dy.shape != shape:
        raise ShapeError(f"grad must have the result's shape, {shape}: grad is {dy.shape}")
    dw = filter_gradient(dy, w.shape, x, attrs)
    (dx,) = _CONVOLVE(dy, w, **uncropped(attrs))
    return dx[tuple(map(slice, x.shape))], dw, _BIAS_GRADIENT(dy, data_format=format)[0]


def _attributes(format: str, *window: object) -> Attrs:
    return attributes(2, *window, _FORMAT.check(format), format)


def _arrays(rank: int, **given: Array) -> tuple[Array, ...]:
    arrays = tuple(plain_array(name, value) for name, value in given.items())
    for name, array in zip(given, arrays, strict=True):
        with_rank(name, array.shape, rank)
    return arrays


def _gradients(dy: Array, x: Array, w: Array, attrs: Attrs) -> tuple[Array, Array, Array]:
    dw, dx = filter_gradient(x, w.shape, dy, attrs), input_gradient(x.shape, w, dy, None, attrs)
    return dx, dw, _BIAS_GRADIENT(dy, data_format=attrs["data_format"])[0]

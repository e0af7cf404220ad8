from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops_conv._shared.convolution import GRADIENT_ATTRS, Window, given_shape
from ascops_conv.conv3d_backprop_filter_v2.tiling import VARIANTS, plan

_NAMES = ("x", "filter_size")


class Conv3DBackpropFilterV2(Operator):
    """A convolution's gradient for its filter, whose shape is `filter_size`. The depth must be 1.

    `y` is float32 or, with `rounded`, has the dtype of `x`. The other attributes and the limits are
    Conv3DBackpropInputV2's.
    """

    inputs = (
        Input("x", FLOATS),
        Input("filter_size", ("int32", "int64"), value_dependent=True),
        Input("out_backprop", FLOATS, like="x"),
    )
    outputs = (Output("y"),)
    attrs = (*GRADIENT_ATTRS, Attr("rounded", bool, default=False))
    variants = VARIANTS

    def infer_shape(
        self, x: Shape, filter_size: TensorDesc, out_backprop: Shape, **attrs: Any
    ) -> tuple[Shape]:
        window, shape = Window.of(**attrs), given_shape("filter_size", filter_size)
        window.check_gradient(window.convolution(x, shape, _NAMES), out_backprop)
        return (shape,)

    def infer_dtype(self, x: DType, *others: DType, rounded: bool) -> tuple[DType]:
        return (x if rounded else FLOAT32,)

    def tiling(
        self,
        x: TensorDesc,
        filter_size: TensorDesc,
        out_backprop: TensorDesc,
        *,
        platform: Platform,
        **attrs: Any,
    ) -> Plan:
        shape = given_shape("filter_size", filter_size)
        convolution = Window.of(**attrs).convolution(x.shape, shape, _NAMES)
        return plan(convolution, x.dtype, platform, x.dtype if attrs["rounded"] else FLOAT32)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        x = random.standard_normal((2, 1, 14, 14, 32), np.float32)
        out_backprop = random.standard_normal((2, 1, 14, 14, 48), np.float32)
        inputs = x, np.array([1, 3, 3, 32, 48]), out_backprop
        return inputs, {"strides": (1, 1, 1, 1, 1), "pads": (0, 0, 1, 1, 1, 1)}

from typing import Any

import numpy as np

from ascops import FLOATS, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_conv._shared.convolution import GRADIENT_ATTRS, Window, check_bias, given_shape
from ascops_conv._shared.correlation import BACKWARD, VARIANTS

_NAMES = ("input_size", "filter")


class Conv3DBackpropInputV2(Operator):
    """A convolution's gradient for its input, whose shape is `input_size`. The depth must be 1.

    With `bias`, which is added to each channel of `y`, it is a transposed convolution. `pads` is
    (front, back, top, bottom, left, right). The other attributes and the limits are Conv2DV2's; an
    AUTO `filter_format` is NCDHW for that `data_format`, and DHWCN for NDHWC.
    """

    inputs = (
        Input("input_size", ("int32", "int64"), value_dependent=True),
        Input("filter", FLOATS),
        Input("out_backprop", FLOATS, like="filter"),
        Input("bias", FLOATS, like="filter", optional=True),
    )
    outputs = (Output("y"),)
    attrs = GRADIENT_ATTRS
    variants = VARIANTS

    def infer_shape(
        self,
        input_size: TensorDesc,
        filter: Shape,
        out_backprop: Shape,
        bias: Shape | None,
        **attrs: Any,
    ) -> tuple[Shape]:
        window, shape = Window.of(**attrs), given_shape("input_size", input_size)
        convolution = window.convolution(shape, filter, _NAMES)
        window.check_gradient(convolution, out_backprop)
        check_bias(bias, convolution.channels)
        return (shape,)

    def infer_dtype(self, input_size: DType, filter: DType, *others: DType | None) -> tuple[DType]:
        return (filter,)

    def tiling(
        self,
        input_size: TensorDesc,
        filter: TensorDesc,
        out_backprop: TensorDesc,
        bias: TensorDesc | None,
        *,
        platform: Platform,
        **attrs: Any,
    ) -> Plan:
        shape = given_shape("input_size", input_size)
        convolution = Window.of(**attrs).convolution(shape, filter.shape, _NAMES)
        return BACKWARD.plan(convolution, filter.dtype, bias is not None, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        filter = random.standard_normal((1, 3, 3, 32, 48), np.float32)
        out_backprop = random.standard_normal((2, 1, 14, 14, 48), np.float32)
        inputs = np.array([2, 1, 14, 14, 32]), filter, out_backprop
        return inputs, {"strides": (1, 1, 1, 1, 1), "pads": (0, 0, 1, 1, 1, 1)}

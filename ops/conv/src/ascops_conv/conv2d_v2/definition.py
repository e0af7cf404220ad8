from typing import Any

import numpy as np

from ascops import FLOATS, Attr, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_conv._shared.convolution import FULL_PRECISION, Window, check_bias
from ascops_conv._shared.correlation import FORWARD, VARIANTS

_PAD_MODES = ("SPECIFIC", "SAME", "VALID", "SAME_UPPER", "SAME_LOWER")


class Conv2DV2(Operator):
    """y[n, f, oh, ow] = bias[f] + sum(filter[f, c, i, j] * x[n, c, h, w]), over f's group.

    h = oh * sH - top + i * dH, and w = ow * sW - left + j * dW. Pixels outside the image are 0.

    `strides` (to 63) and `dilations` (to 255) are in the order of `data_format`, and 1 on N and C.
    `pads` (to 255) is (top, bottom, left, right); only `pad_mode="SPECIFIC"` uses it. The filter is
    at most 511 high and wide. In `filter_format`, N counts the filters and C one group's channels;
    AUTO is NCHW for that `data_format`, and HWCN for NHWC.
    """

    inputs = (
        Input("x", FLOATS),
        Input("filter", FLOATS, like="x"),
        Input("bias", FLOATS, like="x", optional=True),
    )
    outputs = (Output("y"),)
    attrs = (
        Attr("strides", tuple, length=4, minimum=1),
        Attr("pads", tuple, length=4, minimum=0, default=(0, 0, 0, 0)),
        Attr("dilations", tuple, length=4, minimum=1, default=(1, 1, 1, 1)),
        Attr("groups", int, default=1, minimum=1),
        Attr("data_format", str, default="NCHW", choices=("NCHW", "NHWC")),
        Attr("offset_x", int, default=0, choices=(0,)),
        Attr("pad_mode", str, default="SPECIFIC", choices=_PAD_MODES),
        FULL_PRECISION,
        Attr("filter_format", str, default="AUTO", choices=("AUTO", "NCHW", "NHWC", "HWCN")),
    )
    variants = VARIANTS

    def infer_shape(
        self, x: Shape, filter: Shape, bias: Shape | None, **attrs: Any
    ) -> tuple[Shape]:
        window = Window.of(**attrs)
        convolution = window.convolution(x, filter, ("x", "filter"))
        check_bias(bias, convolution.filters)
        return (window.output(convolution),)

    def infer_dtype(self, x: DType, filter: DType, bias: DType | None) -> tuple[DType]:
        return (x,)

    def tiling(
        self,
        x: TensorDesc,
        filter: TensorDesc,
        bias: TensorDesc | None,
        *,
        platform: Platform,
        **attrs: Any,
    ) -> Plan:
        convolution = Window.of(**attrs).convolution(x.shape, filter.shape, ("x", "filter"))
        return FORWARD.plan(convolution, x.dtype, bias is not None, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        shapes = (2, 32, 14, 14), (48, 32, 3, 3), (48,)
        inputs = tuple(random.standard_normal(shape, np.float32) for shape in shapes)
        return inputs, {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1)}

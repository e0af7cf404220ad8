import math
from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Attr,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
    drivers,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, with_rank

_SOURCE = KernelSource(__file__)
_AXES = {"NHWC": -1, "NCHW": -3}


class BiasAddGrad(Operator):
    """y[c] = the sum of x over all axes but the channel's: the gradient of a bias that was added.

    The channel is the last axis in NHWC, and the third from the end in NCHW, whatever the rank.
    """

    inputs = (Input("x", FLOATS),)
    outputs = (Output("y"),)
    attrs = (Attr("data_format", str, default="NHWC", choices=tuple(_AXES)),)
    variants = ("empty", "channels_first", "channels_last", "split_channels")

    def infer_shape(self, x: Shape, *, data_format: str) -> tuple[Shape]:
        if x == UNKNOWN_RANK:
            return ((UNKNOWN,),)
        axis = _AXES[data_format]
        return ((with_rank(f"{data_format} x", x, *range(-axis, 9))[axis],),)

    def infer_dtype(self, x: DType) -> tuple[DType]:
        return (x,)

    def tiling(self, x: TensorDesc, *, platform: Platform, data_format: str) -> Plan:
        axis = _AXES[data_format]
        shape = (math.prod(x.shape[:axis]), *x.shape[axis:])
        layout = drivers.channel_layout(shape, data_format, shape[1])
        return drivers.channels(
            _SOURCE, "bias_add_grad", (x.dtype,), layout, platform, reductions=1
        )

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.random.default_rng(0).standard_normal((8, 64, 28, 28), np.float32)
        return (x,), {"data_format": "NCHW"}

from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Attr,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, same, with_rank
from ascops.tiling import ceil_div

_RANKS = {
    "ND": range(2, 9),
    "NCHW": (4,),
    "NCDHW": (5,),
    "NHWC": (4,),
    "NDHWC": (5,),
    "NC1HWC0": (5,),
}
_PARAMETERS = ("scale", "offset", "mean", "variance")


class BNInfer(Operator):
    """y = (x - mean) * scale / sqrt(variance + epsilon) + offset, for each channel.

    ND has its channels on axis 1. In NC1HWC0 the channel is c1 * C0 + c0, and those past the
    parameters' length are padding, which comes out 0.
    """

    inputs = (Input("x", FLOATS), *(Input(name, ("float32",)) for name in _PARAMETERS))
    outputs = (Output("y", may_be="x"),)
    attrs = (
        Attr("epsilon", float, minimum=0),
        Attr("format", str, default="ND", choices=tuple(_RANKS)),
    )
    variants = ("empty", "channels_first", "channels_last", "split_channels")

    def infer_shape(self, x: Shape, *parameters: Shape, format: str) -> tuple[Shape]:
        named = zip(_PARAMETERS, parameters, strict=True)
        (channels,) = same(**{name: with_rank(name, shape, 1) for name, shape in named})
        if x == UNKNOWN_RANK:
            return (x,)
        with_rank(f"{format} x", x, *_RANKS[format])
        axis = len(x) - 1 if format.endswith("C") else 1
        size, rule = channels, f"one channel on axis {axis} for each parameter"
        if format == "NC1HWC0":
            if x[4] == 0:
                raise ShapeError(f"C0 must be 1 or more: x is {x}")
            size = UNKNOWN if UNKNOWN in (channels, x[4]) else ceil_div(channels, x[4])
            rule = "C1 = ceil(C / C0), with C the parameters' length"
        if UNKNOWN not in (size, x[axis]) and size != x[axis]:
            raise ShapeError(f"{format} x must have {rule}: x is {x}, scale is {(channels,)}")
        return ((*x[:axis], max(size, x[axis]), *x[axis + 1 :]),)

    def infer_dtype(self, x: np.dtype[Any], *_: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (x,)

    def tiling(
        self,
        x: TensorDesc,
        *parameters: TensorDesc,
        platform: Platform,
        epsilon: float,
        format: str,
    ) -> Plan:
        source = KernelSource(__file__)
        layout = drivers.channel_layout(x.shape, format, parameters[0].size)
        return drivers.channels(source, "bn_infer", (x.dtype,), layout, platform, epsilon=epsilon)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        x = random.standard_normal((8, 64, 56, 56), np.float32)
        return (x, *random.random((4, 64), np.float32) + 0.5), {"epsilon": 1e-5, "format": "NCHW"}

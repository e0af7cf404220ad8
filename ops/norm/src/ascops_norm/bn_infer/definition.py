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
    TensorDesc,
    drivers,
)
from ascops_norm._shared.channels import RANKS, VARIANTS, channel_shapes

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
        Attr("format", str, default="ND", choices=tuple(RANKS)),
    )
    variants = VARIANTS

    def infer_shape(self, x: Shape, *parameters: Shape, format: str) -> tuple[Shape]:
        named = dict(zip(_PARAMETERS, parameters, strict=True))
        return channel_shapes(x, format, **named)[:1]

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

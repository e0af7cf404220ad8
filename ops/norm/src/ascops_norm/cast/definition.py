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
)
from ascops.drivers import elementwise


class Cast(Operator):
    """y = x in another float dtype, with ties rounded to even."""

    inputs = (Input("x", FLOATS),)
    outputs = (Output("y", may_be="x"),)
    attrs = (Attr("dst_type", np.dtype, choices=FLOATS),)
    variants = ("empty", "flat")

    def infer_shape(self, x: Shape) -> tuple[Shape]:
        return (x,)

    def infer_dtype(self, x: np.dtype[Any], *, dst_type: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (dst_type,)

    def tiling(self, x: TensorDesc, *, platform: Platform, dst_type: np.dtype[Any]) -> Plan:
        return elementwise(KernelSource(__file__), "cast", (x.dtype, dst_type), x.size, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.random.default_rng(0).standard_normal((512, 1024), np.float32)
        return (x,), {"dst_type": "bfloat16"}

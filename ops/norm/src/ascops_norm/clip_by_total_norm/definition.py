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


class ClipByTotalNorm(Operator):
    """x *= min(max_norm / (total_norm + 1e-6), 1), in place."""

    inputs = (Input("x", FLOATS, in_place=True), Input("total_norm", ("float32",), scalar=True))
    outputs = (Output("x"),)
    attrs = (Attr("max_norm", float, finite=False),)
    variants = ("empty", "flat")

    def infer_shape(self, x: Shape, total_norm: Shape) -> tuple[Shape]:
        return (x,)

    def infer_dtype(self, x: DType, total_norm: DType) -> tuple[DType]:
        return (x,)

    def tiling(self, x: TensorDesc, _: TensorDesc, *, platform: Platform, max_norm: float) -> Plan:
        source, entry = KernelSource(__file__), "clip_by_total_norm"
        return drivers.elementwise(source, entry, (x.dtype,), x.size, platform, max_norm=max_norm)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
        return (x, np.array(1024, np.float32)), {"max_norm": 1.0}

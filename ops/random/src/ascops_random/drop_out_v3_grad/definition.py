import math
from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.drivers import elementwise
from ascops.shapes import UNKNOWN, merge


def mask_shape(x: Shape) -> Shape:
    """A bit for each element, in whole blocks of 128."""
    return (UNKNOWN if any(size < 0 for size in x) else (math.prod(x) + 127) // 128 * 16,)


class DropOutV3Grad(Operator):
    """grad_x = grad_y * mask * scale, where `mask` has a bit for each element.

    Element i has bit i % 8 of byte i // 8, counting from the lowest. `mask` has 16 bytes for every
    128 elements or part of them. `scale` is one number, usually 1 / (1 - p).
    """

    inputs = (
        Input("grad_y", FLOATS),
        Input("mask", (np.uint8,)),
        Input("scale", (FLOAT32,), scalar=True),
    )
    outputs = (Output("grad_x", may_be="grad_y"),)
    variants = ("empty", "flat")

    def infer_shape(self, grad_y: Shape, mask: Shape, scale: Shape) -> tuple[Shape]:
        if merge(mask, mask_shape(grad_y)) is None:
            raise ShapeError(
                f"mask must have a bit for each element, in blocks of 128, so be "
                f"{mask_shape(grad_y)}: mask is {mask}, grad_y is {grad_y}"
            )
        return (grad_y,)

    def infer_dtype(self, grad_y: DType, *_: DType) -> tuple[DType]:
        return (grad_y,)

    def tiling(self, grad_y: TensorDesc, *_: TensorDesc, platform: Platform) -> Plan:
        types = (grad_y.dtype,)
        return elementwise(KernelSource(__file__), "drop_out_v3_grad", types, grad_y.size, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        grad_y = rng.standard_normal((512, 1024), np.float32)
        return (grad_y, rng.integers(256, size=grad_y.size // 8, dtype=np.uint8), 2.0), {}

from typing import Any

import numpy as np

from ascops import FLOATS, DType, Input, Operator, Output, Plan, Shape, TensorDesc
from ascops_conv._shared.geometry import ATTRS, Geometry
from ascops_conv._shared.sampling import Sampling
from ascops_conv.deformable_offsets.tiling import plan


class DeformableOffsets(Operator):
    """y[n, oh * kH + i, ow * kW + j, c] = mask * bilinear(x[n, :, :, c], py, px).

    py = oh * sH - top + i * dH + dy, and px = ow * sW - left + j * dW + dx. Pixels outside the
    image are 0.

    `x` is [N, H, W, C] and `y` is [N, Ho * kH, Wo * kW, C]. `offsets` is [N, Ho, Wo, 3 * G * kH *
    kW]: all dx, then all dy, then all masks, each as [G, kH, kW]. G is `deformable_groups`, which
    divides C. `pads` is (top, bottom, left, right). `strides` and `dilations` are 1 on N and C, and
    `data_format` gives only their order: tensors are always NHWC.
    """

    inputs = (Input("x", FLOATS), Input("offsets", FLOATS, like="x"))
    outputs = (Output("y"),)
    attrs = ATTRS
    variants = ("empty", "gather", "widened")

    def infer_shape(self, x: Shape, offsets: Shape, **attrs: Any) -> tuple[Shape]:
        return (Geometry.of(**attrs).shapes(x, offsets)[2],)

    def infer_dtype(self, x: DType, offsets: DType) -> tuple[DType]:
        return (x,)

    def reads_strided(self, x: TensorDesc, offsets: TensorDesc) -> tuple[str]:
        return ("offsets",)

    def tiling(self, *inputs: TensorDesc, **attrs: Any) -> Plan:
        return plan(Sampling.of(*inputs, **attrs))

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        x = random.standard_normal((2, 14, 14, 64), np.float32)
        offsets = random.standard_normal((2, 14, 14, 27), np.float32)
        return (x, offsets), {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1), "ksize": (3, 3)}

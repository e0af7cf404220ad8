from typing import Any

import numpy as np

from ascops import FLOATS, DType, Input, Operator, Output, Plan, Shape, ShapeError, TensorDesc
from ascops.shapes import UNKNOWN, merge, with_rank
from ascops_conv._shared.geometry import ATTRS, Geometry
from ascops_conv._shared.sampling import Sampling
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_conv.deformable_offsets_grad.tiling import plan


class DeformableOffsetsGrad(Operator):
    """The gradients of DeformableOffsets with respect to `x` and `offsets`, given that of `y`.

    `grad` has the shape of `y`, and the attributes are those of DeformableOffsets. At a whole
    coordinate the derivative is the right-hand one. A tap outside -1 < py < H and -1 < px < W
    contributes nothing.
    """

    inputs = (
        Input("grad", FLOATS),
        Input("x", FLOATS, like="grad"),
        Input("offsets", FLOATS, like="grad"),
    )
    outputs = (Output("grad_x"), Output("grad_offsets"))
    attrs = ATTRS
    variants = ("empty", "atomic", "owned_rows")

    def infer_shape(
        self, grad: Shape, x: Shape, offsets: Shape, **attrs: Any
    ) -> tuple[Shape, Shape]:
        geometry = Geometry.of(**attrs)
        grad = with_rank("grad", grad, 4)
        x, offsets, y = geometry.shapes(x, offsets)
        sizes = list(zip(grad[1:3], geometry.kernel, strict=True))
        known = merge(grad, y)
        if known is None or any(size != UNKNOWN and size % k for size, k in sizes):
            raise ShapeError(
                f"grad must be [N, Ho * kH, Wo * kW, C], here {y}: "
                f"grad is {grad}, ksize is {geometry.kernel}"
            )
        # What only grad knows passes to the others. An unknown size stays so: -1 // k is -1.
        outputs = map(max, offsets[1:3], (size // k for size, k in sizes))
        return geometry.shapes((known[0], *x[1:3], known[3]), (known[0], *outputs, offsets[3]))[:2]

    def infer_dtype(self, grad: DType, x: DType, offsets: DType) -> tuple[DType, DType]:
        return x, offsets

    def reads_strided(self, *_: TensorDesc) -> tuple[str]:
        return ("offsets",)

    def tiling(self, grad: TensorDesc, *inputs: TensorDesc, **attrs: Any) -> Plan:
        return plan(Sampling.of(*inputs, **attrs))

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        forward = DeformableOffsets()
        inputs, attrs = forward.example()
        (shape,) = forward.infer_shape(*inputs, **attrs)
        return (np.random.default_rng(1).standard_normal(shape, np.float32), *inputs), attrs

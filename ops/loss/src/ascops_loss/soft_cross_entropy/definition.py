from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
    DTypeError,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    drivers,
)
from ascops.shapes import UNKNOWN_RANK, same
from ascops_loss._pointwise.operators import WIDE_OUTPUT
from ascops_loss._shared import cross_entropy as shared
from ascops_loss._shared.nll import REDUCTION


class SoftCrossEntropy(Operator):
    """FusedCrossEntropy for a target of probabilities, which has a gradient too.

    Both are [..., C], and target has the dtype of input or is float32. "mean" divides by the number
    of rows.
    """

    inputs = (
        Input("input", FLOATS),
        Input("target", FLOATS),
        Input("weight", FLOATS, optional=True),
        Input("grad_loss", FLOATS, optional=True),
    )
    outputs = tuple(Output(name, optional=True) for name in ("loss", "x_grad", "target_grad"))
    attrs = (
        REDUCTION,
        shared.SMOOTHING,
        Attr("output_mask", tuple, default=(1, 0, 0), length=3, minimum=0),
        WIDE_OUTPUT,
    )
    variants = shared.VARIANTS

    def infer_shape(
        self, *inputs: Any, reduction: str, label_smoothing: float, output_mask: Shape
    ) -> tuple[Shape | None, ...]:
        x, target, weight, grad_loss = inputs
        x = same(input=x, target=target)
        x, rows = shared.merge_shapes("input", x, UNKNOWN_RANK, weight, label_smoothing)
        shapes = shared.loss_shape(rows, grad_loss, reduction), x, x
        return tuple(s if wanted else None for s, wanted in zip(shapes, output_mask, strict=True))

    def infer_dtype(self, x: DType, target: DType, *_: Any, wide_output: bool) -> tuple[DType, ...]:
        if target not in (x, FLOAT32):
            raise DTypeError(
                f"target must be float32 or have the dtype of input: "
                f"target is {target}, input is {x}"
            )
        return FLOAT32 if wide_output else target, x, target

    def tiling(
        self,
        *inputs: Any,
        platform: Platform,
        reduction: str,
        label_smoothing: float,
        output_mask: Shape,
        wide_output: bool,
    ) -> Plan:
        x, target, weight, grad_loss = inputs
        steps, loss = shared.Steps(x, platform, reduction), bool(output_mask[0])
        steps.share_weights(weight)
        if any(output_mask[1:]):
            steps.scale_rows(grad_loss, weighs=False)
        rows = drivers.rows(
            KernelSource(__file__),
            "soft_cross_entropy",
            (x.dtype, target.dtype),
            (steps.rows, steps.classes),
            platform,
            reductions=4 + loss,
            hard=1 - label_smoothing,
            even=label_smoothing / steps.classes,
        )
        steps.add_rows(rows, **({} if loss else {"losses": None, "weights": None}))
        return steps.plan((FLOAT32 if wide_output else target.dtype) if loss else None)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        target = rng.dirichlet(np.ones(1000), 256).astype(np.float32)
        return (rng.standard_normal((256, 1000), np.float32), target), {}

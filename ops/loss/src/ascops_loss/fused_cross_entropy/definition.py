from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Array,
    Attr,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
)
from ascops_loss._pointwise.operators import WIDE_OUTPUT
from ascops_loss._shared import cross_entropy as shared
from ascops_loss._shared import nll
from ascops_loss._shared.labels import check_labels


class FusedCrossEntropy(Operator):
    """CrossEntropyLoss's loss, and the gradient of sum(grad_loss * loss), with no log_prob between.

    input is [..., C] and target is [...]. An absent grad_loss is 1. An output whose output_mask is
    0 is absent. With wide_output, the loss is float32.
    """

    inputs = (
        Input("input", FLOATS),
        shared.LABELS,
        Input("weight", FLOATS, optional=True),
        Input("grad_loss", FLOATS, optional=True),
    )
    outputs = (Output("loss", optional=True), Output("x_grad", optional=True))
    attrs = (
        *nll.ATTRS,
        shared.SMOOTHING,
        Attr("output_mask", tuple, default=(1, 0), length=2, minimum=0),
        WIDE_OUTPUT,
    )
    variants = shared.VARIANTS

    def infer_shape(
        self, *inputs: Any, reduction: str, label_smoothing: float, output_mask: Shape
    ) -> tuple[Shape | None, ...]:
        x, target, weight, grad_loss = inputs
        x, rows = shared.merge_shapes("input", x, target, weight, label_smoothing)
        shapes = shared.loss_shape(rows, grad_loss, reduction), x
        return tuple(s if wanted else None for s, wanted in zip(shapes, output_mask, strict=True))

    def infer_dtype(self, x: DType, *_: Any, wide_output: bool) -> tuple[DType, DType]:
        return FLOAT32 if wide_output else x, x

    def check_values(self, x: Array, target: Array, *_: Any, ignore_index: int) -> None:
        check_labels("target", target, x.shape[-1], ignore_index)

    def tiling(
        self,
        *inputs: Any,
        platform: Platform,
        reduction: str,
        ignore_index: int,
        label_smoothing: float,
        output_mask: Shape,
        wide_output: bool,
    ) -> Plan:
        x, target, weight, grad_loss = inputs
        steps, (loss, gradient) = shared.Steps(x, platform, reduction), map(bool, output_mask)
        if label_smoothing or (weight and weight.dtype != FLOAT32):
            steps.share_weights(weight)
        if label_smoothing or gradient:
            steps.weigh_labels(target, ignore_index)
        if gradient:
            steps.scale_rows(grad_loss, weighs=weight is not None and not label_smoothing)
        if label_smoothing:
            steps.smoothed(target, ignore_index, label_smoothing, loss=loss)
        else:
            steps.plain(target, ignore_index, **({} if loss else {"losses": None, "weights": None}))
        return steps.plan((FLOAT32 if wide_output else x.dtype) if loss else None)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        return (rng.standard_normal((64, 32000), np.float32), rng.integers(32000, size=64)), {}

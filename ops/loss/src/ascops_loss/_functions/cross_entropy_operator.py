"""The operator behind `cross_entropy`. It is not registered."""

from typing import Any

from ascops import FLOAT32, Array, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.shapes import same
from ascops_loss._shared import nll
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.reduction import add_up, finish
from ascops_loss.sparse_softmax_cross_entropy_with_logits import definition

_ROWS = definition.SparseSoftmaxCrossEntropyWithLogits()


class CrossEntropy(Operator):
    """Each row's cross entropy, which stays in float32 until it is weighted and reduced.

    Under "none", y is float32. Each row's gradient is multiplied by its `scale`, which must be 0
    for an ignored row, before it is rounded. Without a scale, there is no `backprop`.
    """

    name = "cross_entropy"
    inputs = (
        *_ROWS.inputs,
        Input("weight", (FLOAT32,), optional=True),
        Input("scale", (FLOAT32,), optional=True),
    )
    outputs = (Output("y"), Output("backprop", optional=True))
    attrs = nll.ATTRS

    def infer_shape(self, *inputs: Any, reduction: str) -> tuple[Shape, Shape | None]:
        features, labels, weight, scale = inputs
        rows, backprop = _ROWS.infer_shape(features, same(labels=labels, scale=scale))
        nll.merge_shapes(features[-1:], (), weight)
        return rows if reduction == "none" else (), None if scale is None else backprop

    def infer_dtype(self, features: DType, *_: Any, reduction: str) -> tuple[DType, DType]:
        return FLOAT32 if reduction == "none" else features, features

    def check_values(self, features: Array, labels: Array, *_: Any, ignore_index: int) -> None:
        check_labels("target", labels, features.shape[-1], ignore_index)

    def tiling(
        self, *inputs: TensorDesc, platform: Platform, reduction: str, ignore_index: int
    ) -> Plan:
        features, labels, *_ = inputs
        rows = definition.plan(features, labels, platform, ignore_index).bind(loss=None)
        if reduction == "none":
            return rows.bind(losses="y", weights=None)
        total = finish(features.dtype, reduction, platform).bind(total_weight=None)
        return Plan.chain(rows.variant, rows, add_up(labels.size, platform), total)


CROSS_ENTROPY = CrossEntropy()

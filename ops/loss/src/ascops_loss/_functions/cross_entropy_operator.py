"""The operator behind `cross_entropy`. It is not registered."""

from typing import Any

from ascops import FLOAT32, Array, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.shapes import same
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.nll import ATTRS, merge_shapes
from ascops_loss.nll_loss.definition import plan as nll_plan
from ascops_loss.sparse_softmax_cross_entropy_with_logits.definition import (
    SparseSoftmaxCrossEntropyWithLogits,
)
from ascops_loss.sparse_softmax_cross_entropy_with_logits.tiling import Tiler

_ROWS = SparseSoftmaxCrossEntropyWithLogits()


class CrossEntropy(Operator):
    """Cross entropy's kernels give each row's log-likelihood, which NLLLoss's weigh and reduce.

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
    attrs = ATTRS

    def infer_shape(
        self,
        features: Shape,
        labels: Shape,
        weight: Shape | None,
        scale: Shape | None,
        *,
        reduction: str,
    ) -> tuple[Shape, Shape | None]:
        rows, backprop = _ROWS.infer_shape(features, same(labels=labels, scale=scale))
        merge_shapes(features[-1:], (), weight)
        return rows if reduction == "none" else (), None if scale is None else backprop

    def infer_dtype(self, features: DType, *_: Any, reduction: str) -> tuple[DType, ...]:
        y = FLOAT32 if reduction == "none" else features
        return y, features

    def check_values(self, features: Array, labels: Array, *_: Any, ignore_index: int) -> None:
        check_labels("target", labels, features.shape[-1], ignore_index)

    def tiling(
        self,
        features: TensorDesc,
        labels: TensorDesc,
        weight: TensorDesc | None,
        scale: TensorDesc | None,
        *,
        platform: Platform,
        reduction: str,
        ignore_index: int,
    ) -> Plan:
        wanted = scale is not None
        rows = Tiler(
            features,
            labels,
            platform,
            wanted,
            likelihoods=True,
            gradient=wanted,
            ignore_index=ignore_index,
        ).plan()
        # Whichever class NLLLoss looks up, it finds the row's one number.
        x = TensorDesc((labels.size, features.shape[-1]), FLOAT32, (1, 0))
        y_dtype, *_ = self.infer_dtype(features.dtype, labels.dtype, reduction=reduction)
        total = nll_plan(x, labels, y_dtype, platform, reduction, ignore_index)
        return Plan.chain(
            rows.variant,
            rows.bind(loss="log_likelihoods"),
            total.bind(x="log_likelihoods", target="labels", total_weight=None),
            scratch={"log_likelihoods": TensorDesc(labels.shape, FLOAT32)},
        )


CROSS_ENTROPY = CrossEntropy()

from typing import Any

import numpy as np

from ascops import FLOAT32, FLOATS, Array, DType, Input, Operator, Output, Plan, Platform, Shape
from ascops.shapes import with_rank
from ascops_loss._shared import cross_entropy as shared
from ascops_loss._shared import nll
from ascops_loss._shared.labels import check_labels

WEIGHT = Input("weight", (FLOAT32,), optional=True)
ATTRS = (*nll.ATTRS, shared.SMOOTHING)


def merge_matrix(name: str, x: Shape, target: Shape, *rest: Any) -> tuple[Shape, Shape]:
    return shared.merge_shapes(name, with_rank(name, x, 2), target, *rest)


class CrossEntropyLoss(Operator):
    """log_prob = log_softmax(input), and loss = -sum(weight * t * log_prob) for each row, reduced.

    t = (1 - label_smoothing) * onehot(target) + label_smoothing / C. input is [N, C] and target is
    [N]. A reduced loss is [1], and "mean" divides by the sum of the labels' weights.
    """

    inputs = (Input("input", FLOATS), shared.LABELS, WEIGHT)
    outputs = (Output("loss"), Output("log_prob"))
    attrs = ATTRS
    variants = shared.VARIANTS

    def infer_shape(
        self, x: Shape, target: Shape, weight: Any, *, reduction: str, label_smoothing: float
    ) -> tuple[Shape, Shape]:
        x, rows = merge_matrix("input", x, target, weight, label_smoothing)
        return rows if reduction == "none" else (1,), x

    def infer_dtype(self, x: DType, *_: Any) -> tuple[DType, DType]:
        return x, x

    def check_values(self, x: Array, target: Array, _: Any, *, ignore_index: int) -> None:
        check_labels("target", target, x.shape[1], ignore_index)

    def tiling(
        self,
        *inputs: Any,
        platform: Platform,
        reduction: str,
        ignore_index: int,
        label_smoothing: float,
    ) -> Plan:
        x, target, weight = inputs
        steps = shared.Steps(x, platform, reduction)
        steps.share_weights(weight)
        steps.weigh_labels(target, ignore_index)
        steps.smoothed(target, ignore_index, label_smoothing, y="log_prob", loss=True)
        return steps.plan(x.dtype)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        inputs = rng.standard_normal((256, 1000), np.float32), rng.integers(1000, size=256)
        return inputs, {"label_smoothing": 0.1}

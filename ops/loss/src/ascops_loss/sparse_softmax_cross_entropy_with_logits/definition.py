from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Array,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import UNKNOWN_RANK, merge
from ascops_loss._shared.labels import check_labels
from ascops_loss.sparse_softmax_cross_entropy_with_logits.tiling import Tiler


class SparseSoftmaxCrossEntropyWithLogits(Operator):
    """loss = -ln(p[label]) and backprop = p - onehot(label), with p = softmax(features).

    features and backprop are [..., C], and labels and loss are [...].
    """

    inputs = (Input("features", FLOATS), Input("labels", ("int64", "int32")))
    outputs = (Output("loss"), Output("backprop"))
    variants = ("empty", "full_load", "split_r")

    def infer_shape(self, features: Shape, labels: Shape) -> tuple[Shape, Shape]:
        if features == UNKNOWN_RANK:
            return labels, features
        if features[-1:] in ((), (0,)):
            raise ShapeError(f"features must end in an axis of 1 or more classes: it is {features}")
        if (rows := merge(features[:-1], labels)) is None:
            raise ShapeError(
                f"labels must have the shape of features without its last axis: "
                f"labels is {labels}, features is {features}"
            )
        return rows, rows + features[-1:]

    def infer_dtype(self, features: np.dtype[Any], _: Any) -> tuple[np.dtype[Any], ...]:
        return features, features

    def check_values(self, features: Array, labels: Array) -> None:
        check_labels("labels", labels, features.shape[-1])

    def tiling(self, features: TensorDesc, labels: TensorDesc, *, platform: Platform) -> Plan:
        return Tiler(features, labels, platform).plan()

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        return (rng.standard_normal((64, 32000), np.float32), rng.integers(32000, size=64)), {}

from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Array,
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
from ascops.shapes import UNKNOWN_RANK
from ascops_loss._shared.labels import check_labels, merge_rows


def plan(features: TensorDesc, labels: TensorDesc, platform: Platform, ignore_index: int) -> Plan:
    return drivers.rows(
        KernelSource(__file__),
        "cross_entropy",
        (features.dtype,),
        (labels.size, features.shape[-1]),
        platform,
        reductions=2,
        labelled=True,
        ignore_index=ignore_index,
        label_bytes=labels.dtype.itemsize,
    )


class SparseSoftmaxCrossEntropyWithLogits(Operator):
    """loss = -ln(p[label]) and backprop = p - onehot(label), with p = softmax(features).

    features and backprop are [..., C], and labels and loss are [...].
    """

    inputs = (Input("features", FLOATS), Input("labels", ("int64", "int32")))
    outputs = (Output("loss"), Output("backprop"))
    variants = ("empty", "full_load", "split_r")

    def infer_shape(self, features: Shape, labels: Shape) -> tuple[Shape, Shape]:
        rows = merge_rows("features", features, "labels", labels)
        return rows, features if features == UNKNOWN_RANK else rows + features[-1:]

    def infer_dtype(self, features: np.dtype[Any], _: Any) -> tuple[np.dtype[Any], ...]:
        return features, features

    def check_values(self, features: Array, labels: Array) -> None:
        check_labels("labels", labels, features.shape[-1])

    def tiling(self, features: TensorDesc, labels: TensorDesc, *, platform: Platform) -> Plan:
        rows = plan(features, labels, platform, ignore_index=-1)
        variant = {"empty": "empty", "split_rows": "split_r"}.get(rows.variant, "full_load")
        return Plan.chain(variant, rows.bind(weight=None, scale=None, losses=None, weights=None))

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        return (rng.standard_normal((64, 32000), np.float32), rng.integers(32000, size=64)), {}

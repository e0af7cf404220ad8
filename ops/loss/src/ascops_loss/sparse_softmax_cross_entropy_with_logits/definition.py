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
from ascops.shapes import UNKNOWN_RANK, merge, same
from ascops_loss._shared.labels import check_labels
from ascops_loss.sparse_softmax_cross_entropy_with_logits.tiling import Tiler

_INPUTS = (Input("features", FLOATS), Input("labels", ("int64", "int32")))
_VARIANTS = ("empty", "full_load", "split_r")


def _merge_shapes(features: Shape, labels: Shape) -> tuple[Shape, Shape]:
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


class SparseSoftmaxCrossEntropyWithLogits(Operator):
    """loss = -ln(p[label]) and backprop = p - onehot(label), with p = softmax(features)."""

    inputs = _INPUTS
    outputs = (Output("loss"), Output("backprop"))
    variants = _VARIANTS

    def infer_shape(self, features: Shape, labels: Shape) -> tuple[Shape, Shape]:
        return _merge_shapes(features, labels)

    def infer_dtype(self, features: np.dtype[Any], _: Any) -> tuple[np.dtype[Any], ...]:
        return features, features

    def check_values(self, features: Array, labels: Array) -> None:
        check_labels("labels", labels, features.shape[-1])

    def tiling(self, features: TensorDesc, labels: TensorDesc, *, platform: Platform) -> Plan:
        return Tiler(features, labels, platform).plan()

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        return (rng.standard_normal((64, 32000), np.float32), rng.integers(32000, size=64)), {}


class ScaledCrossEntropy(SparseSoftmaxCrossEntropyWithLogits):
    """The same kernels as `cross_entropy` needs them. It is not registered.

    The losses stay float32, to be reduced. Each row's gradient is multiplied by its `scale` before
    it is rounded; without a scale there is no gradient, and `backprop` is empty.
    """

    name = "cross_entropy"
    inputs = (*_INPUTS, Input("scale", FLOATS[:1], optional=True))  # type: ignore[assignment]

    def infer_shape(
        self, features: Shape, labels: Shape, scale: Shape | None = None
    ) -> tuple[Shape, Shape]:
        loss, backprop = _merge_shapes(features, same(labels=labels, scale=scale))
        return loss, (0,) if scale is None else backprop

    def infer_dtype(self, features: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any], ...]:
        return FLOATS[0], features

    def check_values(self, features: Array, labels: Array, _: Any = None) -> None:
        check_labels("labels", labels, features.shape[-1])

    def tiling(
        self,
        features: TensorDesc,
        labels: TensorDesc,
        scale: TensorDesc | None = None,
        *,
        platform: Platform,
    ) -> Plan:
        wanted = scale is not None
        return Tiler(features, labels, platform, wanted, float_loss=True, gradient=wanted).plan()

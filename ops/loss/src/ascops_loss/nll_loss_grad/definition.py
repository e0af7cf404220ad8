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
from ascops.shapes import same
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.nll import ATTRS, TARGET, is_one_element, merge_shapes
from ascops_loss.nll_loss_grad.tiling import plan


class NLLLossGrad(Operator):
    """x_grad = -weight[target] * y_grad at each labelled class, over total_weight for "mean".

    The shapes are those of NLLLoss, and y_grad has the shape of its y. The values of x are unused.
    """

    inputs = (
        Input("x", FLOATS),
        Input("y_grad", FLOATS, like="x"),
        TARGET,
        Input("weight", FLOATS, like="x"),
        Input("total_weight", FLOATS, like="x", scalar=True),
    )
    outputs = (Output("x_grad"),)
    attrs = ATTRS
    variants = ("empty", "short_rows", "per_position")

    def infer_shape(
        self, x: Shape, y_grad: Shape, target: Shape, weight: Shape, _: Shape, *, reduction: str
    ) -> tuple[Shape]:
        x, positions = merge_shapes(x, target, weight)
        if reduction == "none" and positions != ():
            x, _ = merge_shapes(x, same(target=target, y_grad=y_grad), weight)
        elif not is_one_element(y_grad):
            raise ShapeError(f"y_grad must hold one element, as the loss does: y_grad is {y_grad}")
        return (x,)

    def infer_dtype(self, x: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any]]:
        return (x,)

    def reads_strided(self, *_: Any) -> tuple[str]:
        return ("x",)  # Only its shape matters, so a copy would be wasted.

    def check_values(self, x: Array, _: Array, target: Array, *__: Any, ignore_index: int) -> None:
        check_labels("target", target, x.shape[x.ndim > 1], ignore_index)

    def tiling(
        self,
        x: TensorDesc,
        y_grad: TensorDesc,
        target: TensorDesc,
        *_: Any,
        platform: Platform,
        reduction: str,
        ignore_index: int,
    ) -> Plan:
        return plan(TensorDesc(x.shape, x.dtype), target, platform, reduction, ignore_index)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x, weight = np.zeros((4096, 128), np.float32), np.ones(128, np.float32)
        return (x, 1.0, np.random.default_rng(0).integers(128, size=4096), weight, 4096.0), {}

from typing import Any

import numpy as np

from ascops import FLOATS, Array, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_loss._shared.nll import ATTRS, TARGET, check_target, layout_of, merge_shapes
from ascops_loss.nll_loss.tiling import plan


class NLLLoss(Operator):
    """y = -weight[target] * x[target] at each position, reduced.

    x is [C], [N, C] or [N, C, H, W], target has its shape without C, and weight is [C].
    total_weight is the sum of the positions' weights, which "mean" divides by.
    """

    inputs = (Input("x", FLOATS), TARGET, Input("weight", FLOATS, optional=True, like="x"))
    outputs = (Output("y"), Output("total_weight"))
    attrs = ATTRS
    variants = ("empty", "per_position", "blocked_reduction")

    def infer_shape(
        self, x: Shape, target: Shape, weight: Shape | None, *, reduction: str
    ) -> tuple[Shape, Shape]:
        _, positions = merge_shapes(x, target, weight)
        return positions if reduction == "none" else (), ()

    def infer_dtype(self, x: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any], ...]:
        return x, x

    def reads_strided(self, x: TensorDesc, *_: Any) -> tuple[str, ...]:
        return ("x",) if layout_of(x) else ()

    def check_values(self, x: Array, target: Array, _: Any, *, ignore_index: int) -> None:
        check_target(x, target, ignore_index)

    def tiling(
        self,
        x: TensorDesc,
        target: TensorDesc,
        weight: TensorDesc | None,
        *,
        platform: Platform,
        reduction: str,
        ignore_index: int,
    ) -> Plan:
        return plan(x, target, x.dtype, weight is not None, platform, reduction, ignore_index)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        x = np.log(rng.dirichlet(np.ones(128), 4096)).astype(np.float32)
        return (x, rng.integers(128, size=4096)), {}

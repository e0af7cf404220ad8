from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import merge
from ascops_norm._shared.lp import ATTRS, norm_shape, row_shape
from ascops_norm._shared.steps import Steps


class LpNormV2Grad(Operator):
    """dx = dy * sign(x) * (|x| / y)^(p - 1), where y is LpNormV2's with the same attributes.

    For an infinite p, the elements that are as large as y share dy. dx is 0 for a p of 0, and where
    y is epsilon.
    """

    inputs = (Input("dy", FLOATS), Input("x", FLOATS))
    outputs = (Output("dx", may_be="x"),)
    attrs = ATTRS
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(
        self, dy: Shape, x: Shape, *, p: float, axes: Shape, keepdim: bool
    ) -> tuple[Shape]:
        if merge(y := norm_shape(x, p, axes, keepdim), dy) is None:
            raise ShapeError(f"dy must have the norm's shape, {y}: dy is {dy}, x is {x}")
        return (x,)

    def infer_dtype(self, dy: DType, x: DType) -> tuple[DType]:
        return (x,)

    def tiling(
        self,
        dy: TensorDesc,
        x: TensorDesc,
        *,
        platform: Platform,
        p: float,
        axes: Shape,
        epsilon: float,
    ) -> Plan:
        if x.size == 0:
            return Plan("empty")
        source, shape, steps = KernelSource(__file__), row_shape(x.shape, axes), Steps(platform)
        own: dict[str, Any] = {"reductions": 1 if p in (0, 1) else 2, "p": p, "epsilon": epsilon}
        plan = drivers.rows(source, "lp_norm_v2_grad", (x.dtype,), shape, platform, **own)
        steps.add(plan, dy=steps.widened("dy", dy))
        return steps.plan(plan.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
        return (np.ones(1024, np.float32), x), {"axes": (1,)}

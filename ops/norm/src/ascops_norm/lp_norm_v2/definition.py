from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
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
from ascops_norm._shared.lp import ATTRS, norm_shape, row_shape
from ascops_norm._shared.steps import Steps


class LpNormV2(Operator):
    """y = max(sum(|x|^p)^(1/p), epsilon) over axes, which are by default all.

    A p of 0 counts the elements that are not 0, and an infinite one gives the greatest or least
    |x|. Any other is from -64 to 64. The axes must be the last ones, not counting those of size 1.
    y has the dtype of x, or with wide_output float32.
    """

    inputs = (Input("x", FLOATS),)
    outputs = (Output("y"),)
    attrs = (*ATTRS, Attr("wide_output", bool, default=False))
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(self, x: Shape, *, p: float, axes: Shape, keepdim: bool) -> tuple[Shape]:
        return (norm_shape(x, p, axes, keepdim),)

    def infer_dtype(self, x: DType, *, wide_output: bool) -> tuple[DType]:
        return (FLOAT32 if wide_output else x,)

    def tiling(
        self,
        x: TensorDesc,
        *,
        platform: Platform,
        p: float,
        axes: Shape,
        epsilon: float,
        wide_output: bool,
    ) -> Plan:
        shape = rows, cols = row_shape(x.shape, axes)
        steps = Steps(platform)
        y = steps.rounded("y", FLOAT32 if wide_output else x.dtype, rows)
        if cols == 0:
            steps.filled(y, rows, epsilon)
            return steps.plan("empty")
        own: dict[str, Any] = {"reductions": 1 if p in (0, 1) else 2, "p": p, "epsilon": epsilon}
        plan = drivers.rows(
            KernelSource(__file__), "lp_norm_v2", (x.dtype,), shape, platform, **own
        )
        steps.add(plan, y=y)
        return steps.plan(plan.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (np.random.default_rng(0).standard_normal((1024, 1024), np.float32),), {}

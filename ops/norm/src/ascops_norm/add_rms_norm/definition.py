from typing import Any

import numpy as np

from ascops import FLOATS, Attr, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.shapes import same
from ascops_norm._shared.rows import check_gamma_dtype, normalised_shapes, plan_rows, rms_reductions


class AddRmsNorm(Operator):
    """x = x1 + x2, and y and rstd as RmsNorm gives them for that sum before it is rounded."""

    inputs = (
        Input("x1", FLOATS),
        Input("x2", FLOATS, like="x1"),
        Input("gamma", FLOATS),
    )
    outputs = (Output("y", may_be="x2"), Output("rstd"), Output("x", may_be="x1"))
    attrs = (Attr("epsilon", float, default=1e-6),)
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(self, x1: Shape, x2: Shape, gamma: Shape) -> tuple[Shape, ...]:
        y, rstd = normalised_shapes("x1", same(x1=x1, x2=x2), gamma)
        return y, rstd, y

    def infer_dtype(
        self, x1: np.dtype[Any], _: np.dtype[Any], gamma: np.dtype[Any]
    ) -> tuple[np.dtype[Any], ...]:
        check_gamma_dtype("x1", x1, gamma)
        return x1, np.dtype(np.float32), x1

    def tiling(
        self,
        x1: TensorDesc,
        x2: TensorDesc,
        gamma: TensorDesc,
        *,
        platform: Platform,
        epsilon: float,
    ) -> Plan:
        return plan_rows(
            __file__,
            "add_rms_norm",
            x1,
            gamma,
            platform,
            reductions=rms_reductions(x1),
            epsilon=epsilon,
        )

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        return (*normal((2, 8, 128, 1024), np.float32), normal(1024, np.float32)), {}

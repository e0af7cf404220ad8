from typing import Any

import numpy as np

from ascops import FLOATS, Attr, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.drivers import row_strides
from ascops_norm._shared.rows import check_gamma_dtype, normalised_shapes, plan_rows, rms_reductions


class RmsNorm(Operator):
    """y = x * rstd * gamma, with rstd = 1 / sqrt(mean(x^2) + epsilon) over the axes of gamma."""

    inputs = (Input("x", FLOATS), Input("gamma", FLOATS))
    outputs = (Output("y", may_be="x"), Output("rstd"))
    attrs = (Attr("epsilon", float, default=1e-6),)
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(self, x: Shape, gamma: Shape) -> tuple[Shape, Shape]:
        return normalised_shapes("x", x, gamma)

    def infer_dtype(self, x: np.dtype[Any], gamma: np.dtype[Any]) -> tuple[np.dtype[Any], ...]:
        check_gamma_dtype("x", x, gamma)
        return x, np.dtype(np.float32)

    def reads_strided(self, x: TensorDesc, gamma: TensorDesc) -> tuple[str, ...]:
        return ("x",) if row_strides(x, gamma.ndim) else ()

    def tiling(
        self, x: TensorDesc, gamma: TensorDesc, *, platform: Platform, epsilon: float
    ) -> Plan:
        return plan_rows(
            __file__,
            "rms_norm",
            x,
            gamma,
            platform,
            reductions=rms_reductions(x),
            strides=row_strides(x, gamma.ndim),
            epsilon=epsilon,
        )

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        return (normal((8, 128, 1024), np.float32), normal(1024, np.float32)), {}

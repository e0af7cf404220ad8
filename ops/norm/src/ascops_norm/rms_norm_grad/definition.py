from typing import Any

import numpy as np

from ascops import FLOATS, Input, Operator, Output, Plan, Platform, Shape, ShapeError, TensorDesc
from ascops.shapes import UNKNOWN_RANK, merge, same
from ascops_norm._shared.rows import check_gamma_dtype, normalised_shapes, plan_rows


class RmsNormGrad(Operator):
    """dx = rstd * (g - h * mean(g * h)) and dgamma = sum(dy * h); h = x * rstd, g = dy * gamma.

    rstd has the leading axes of x, with or without RmsNorm's trailing ones, and is used as given.
    """

    inputs = (
        Input("dy", FLOATS),
        Input("x", FLOATS, like="dy"),
        Input("rstd", ("float32",)),
        Input("gamma", FLOATS),
    )
    outputs = (Output("dx", may_be="dy"), Output("dgamma"))
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(self, dy: Shape, x: Shape, rstd: Shape, gamma: Shape) -> tuple[Shape, Shape]:
        dx, kept = normalised_shapes("x", same(dy=dy, x=x), gamma)
        if kept == UNKNOWN_RANK:
            return dx, gamma
        axes = len(dx) - len(gamma)
        forms = (kept[:axes], kept)
        for form in forms:
            if (merged := merge(form, rstd)) is not None:
                return merged[:axes] + dx[axes:], dx[axes:]
        raise ShapeError(f"rstd must be {forms[0]} or {kept}: rstd is {rstd}, x is {x}")

    def infer_dtype(
        self, dy: np.dtype[Any], x: np.dtype[Any], rstd: np.dtype[Any], gamma: np.dtype[Any]
    ) -> tuple[np.dtype[Any], ...]:
        check_gamma_dtype("x", x, gamma)
        return dy, np.dtype(np.float32)

    def tiling(
        self,
        dy: TensorDesc,
        x: TensorDesc,
        rstd: TensorDesc,
        gamma: TensorDesc,
        *,
        platform: Platform,
    ) -> Plan:
        return plan_rows(__file__, "rms_norm_grad", x, gamma, platform, reductions=1)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        dy, x = normal((2, 8, 128, 1024), np.float32)
        return (dy, x, np.mean(x * x, axis=-1) ** -0.5, normal(1024, np.float32)), {}

from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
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
from ascops_norm._shared.rows import normalised_shapes, plan_rows
from ascops_norm._shared.steps import Steps


class LayerNormGradV3(Operator):
    """pd_x = rstd * (g - mean(g) - h * mean(g * h)), pd_gamma = sum(dy * h) and pd_beta = sum(dy).

    h = (x - mean) * rstd and g = dy * gamma. An output whose output_mask is 0 is absent.
    """

    inputs = (
        Input("dy", FLOATS),
        Input("x", FLOATS, like="dy"),
        Input("rstd", ("float32",)),
        Input("mean", ("float32",)),
        Input("gamma", FLOATS),
    )
    outputs = (
        Output("pd_x", optional=True, may_be="dy"),
        Output("pd_gamma", optional=True),
        Output("pd_beta", optional=True),
    )
    attrs = (Attr("output_mask", tuple, default=(1, 1, 1), length=3, minimum=0),)
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(
        self, dy: Shape, x: Shape, rstd: Shape, mean: Shape, gamma: Shape, *, output_mask: Shape
    ) -> tuple[Shape | None, ...]:
        dx, kept = normalised_shapes("x", same(dy=dy, x=x), gamma)
        if merge(kept, same(rstd=rstd, mean=mean)) is None:
            raise ShapeError(f"rstd and mean must be {kept}: rstd is {rstd}, x is {x}")
        row = gamma if kept == UNKNOWN_RANK else dx[-len(gamma) :]
        return tuple(
            s if wanted else None for s, wanted in zip((dx, row, row), output_mask, strict=True)
        )

    def infer_dtype(
        self, dy: DType, x: DType, rstd: DType, mean: DType, gamma: DType
    ) -> tuple[DType, ...]:
        return dy, gamma, gamma

    def tiling(self, dy: TensorDesc, *others: TensorDesc, platform: Platform) -> Plan:
        steps, gamma, names = Steps(platform), others[-1], {}
        # One pass makes all three, so an absent one becomes scratch.
        steps.scratch |= {"pd_x": dy, "pd_gamma": gamma, "pd_beta": gamma}
        if gamma.dtype != dy.dtype:
            names = {n: steps.rounded(n, gamma.dtype, gamma.size) for n in ("pd_gamma", "pd_beta")}
            names["gamma"], gamma = steps.widened("gamma", gamma), TensorDesc(gamma.shape, FLOAT32)
        plan = plan_rows(__file__, "layer_norm_grad_v3", dy, gamma, platform, reductions=1)
        steps.add(plan, **names)
        return steps.plan(plan.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        dy, x = normal((2, 8, 128, 1024), np.float32)
        statistics = 1 / x.std(-1, keepdims=True), x.mean(-1, keepdims=True)
        return (dy, x, *statistics, normal(1024, np.float32)), {}

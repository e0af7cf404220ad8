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
    TensorDesc,
)
from ascops_norm._shared.channels import PLAIN_FORMATS, VARIANTS, Passes, group_shapes


class GroupNormV2(Operator):
    """y = (x - mean) * rstd * gamma + beta, with rstd = 1 / sqrt(variance + eps).

    Each image's channels form num_groups groups of neighbours, each with its own mean and variance.
    gamma and beta have a number for each channel. ND has its channels on axis 1.
    """

    inputs = (Input("x", FLOATS), Input("gamma", FLOATS), Input("beta", FLOATS))
    outputs = (Output("y", may_be="x"), Output("mean"), Output("rstd"))
    attrs = (
        Attr("num_groups", int, minimum=1),
        Attr("eps", float, default=1e-5),
        Attr("format", str, default="ND", choices=PLAIN_FORMATS),
    )
    variants = VARIANTS

    def infer_shape(
        self, x: Shape, gamma: Shape, beta: Shape, *, num_groups: int, format: str
    ) -> tuple[Shape, ...]:
        y, _, statistic = group_shapes(x, format, num_groups, gamma=gamma, beta=beta)
        return y, statistic, statistic

    def infer_dtype(self, x: DType, *_: DType) -> tuple[DType, ...]:
        return x, FLOAT32, FLOAT32

    def tiling(
        self,
        x: TensorDesc,
        gamma: TensorDesc,
        beta: TensorDesc,
        *,
        platform: Platform,
        num_groups: int,
        eps: float,
        format: str,
    ) -> Plan:
        steps = Passes(platform, x, format, gamma.size, num_groups)
        scales, offsets = steps.widened("gamma", gamma), steps.widened("beta", beta)
        steps.normalise(eps, scales=scales, offsets=offsets)
        return steps.plan(steps.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        x = normal((8, 64, 56, 56), np.float32)
        return (x, *normal((2, 64), np.float32)), {"num_groups": 32}

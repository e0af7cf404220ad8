from typing import Any

import numpy as np

from ascops import (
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
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import merge, same
from ascops_norm._shared.channels import PLAIN_FORMATS, VARIANTS, Passes, group_shapes


class GroupNormGrad(Operator):
    """dx = rstd * (g - mean(g) - h * mean(g * h)) for each group, with g = dy * gamma.

    h = (x - mean) * rstd. dgamma = sum(dy * h) and dbeta = sum(dy), for each channel. An output
    that is not required is absent.
    """

    inputs = (
        Input("dy", FLOATS),
        Input("mean", ("float32",)),
        Input("rstd", ("float32",)),
        Input("x", FLOATS, like="dy"),
        Input("gamma", FLOATS),
    )
    outputs = (
        Output("dx", optional=True, may_be="dy"),
        Output("dgamma", optional=True),
        Output("dbeta", optional=True),
    )
    attrs = (
        Attr("num_groups", int, minimum=1),
        Attr("format", str, default="ND", choices=PLAIN_FORMATS),
        *(Attr(f"{each.name}_is_require", bool, default=True) for each in outputs),
    )
    variants = VARIANTS

    def infer_shape(
        self,
        dy: Shape,
        mean: Shape,
        rstd: Shape,
        x: Shape,
        gamma: Shape,
        *,
        num_groups: int,
        format: str,
        dx_is_require: bool,
        dgamma_is_require: bool,
        dbeta_is_require: bool,
    ) -> tuple[Shape | None, ...]:
        dx, each, statistic = group_shapes(same(dy=dy, x=x), format, num_groups, gamma=gamma)
        if merge(statistic, same(mean=mean, rstd=rstd)) is None:
            raise ShapeError(f"mean and rstd must be {statistic}: mean is {mean}, x is {x}")
        return (
            dx if dx_is_require else None,
            each if dgamma_is_require else None,
            each if dbeta_is_require else None,
        )

    def infer_dtype(self, dy: DType, *others: DType) -> tuple[DType, ...]:
        return dy, others[-1], others[-1]

    def tiling(
        self,
        dy: TensorDesc,
        *others: TensorDesc,
        platform: Platform,
        num_groups: int,
        format: str,
        **required: bool,
    ) -> Plan:
        gamma, images = others[-1], dy.shape[0]
        steps = Passes(platform, dy, format, gamma.size, num_groups)
        steps.floats(steps.layout.channels, "dscales", "doffsets")
        dx = "dx" if required["dx_is_require"] else None
        steps.gradient(scales=steps.widened("gamma", gamma), dx=dx)
        total = drivers.merging(KernelSource(__file__), "group_total", images, gamma.size, platform)
        for name, parts in (("dgamma", "dscales"), ("dbeta", "doffsets")):
            if required[f"{name}_is_require"]:
                steps.add(total, parts=parts, total=steps.rounded(name, gamma.dtype, gamma.size))
        return steps.plan(steps.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        dy, x = random.standard_normal((2, 8, 64, 56, 56), np.float32)
        mean, rstd = random.random((2, 8, 32), np.float32)
        return (dy, mean, rstd, x, random.random(64, np.float32)), {"num_groups": 32}

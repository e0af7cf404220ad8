from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    ArgumentError,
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
from ascops_norm._shared.channels import PLAIN_FORMATS, VARIANTS, Passes, channel_shapes


class BatchNormV3(Operator):
    """y = (x - mean) * rstd * weight + bias, with each channel's mean and variance over the batch.

    rstd = 1 / sqrt(variance + epsilon). The running statistics move by momentum towards the mean
    and the unbiased variance. An empty batch leaves them. ND has its channels on axis 1.
    """

    inputs = (
        Input("x", FLOATS),
        Input("weight", FLOATS),
        Input("bias", FLOATS),
        Input("running_mean", FLOATS, optional=True, in_place=True),
        Input("running_var", FLOATS, optional=True, in_place=True),
    )
    outputs = (
        Output("y", may_be="x"),
        *map(Output, ("running_mean", "running_var", "save_mean", "save_rstd")),
    )
    attrs = (
        Attr("epsilon", float, default=1e-5, minimum=0),
        Attr("momentum", float, default=0.1),
        Attr("is_training", bool, default=True, choices=(True,)),
        Attr("format", str, default="ND", choices=PLAIN_FORMATS),
    )
    variants = VARIANTS

    def infer_shape(
        self,
        x: Shape,
        weight: Shape,
        bias: Shape,
        mean: Shape | None,
        var: Shape | None,
        *,
        format: str,
    ) -> tuple[Shape, ...]:
        if (mean is None) != (var is None):
            absent = "running_mean" if mean is None else "running_var"
            raise ArgumentError(f"running_mean and running_var go together: {absent} is None")
        y, each = channel_shapes(
            x, format, weight=weight, bias=bias, running_mean=mean, running_var=var
        )
        return y, each, each, each, each

    def infer_dtype(
        self, x: DType, weight: DType, bias: DType, mean: DType | None, var: DType | None
    ) -> tuple[DType | None, ...]:
        return x, mean, var, FLOAT32, FLOAT32

    def tiling(
        self,
        x: TensorDesc,
        weight: TensorDesc,
        bias: TensorDesc,
        *running: TensorDesc | None,
        platform: Platform,
        epsilon: float,
        momentum: float,
        format: str,
    ) -> Plan:
        channels, count = weight.size, x.size // max(weight.size, 1)
        steps = Passes(platform, x, format, channels)
        tracked = {}
        for name, tensor in zip(("running_mean", "running_var"), running, strict=True):
            if tensor and count:
                steps.widened(name, tensor)
                tracked[name] = steps.rounded(name, tensor.dtype, channels)
        scales, offsets = steps.widened("weight", weight), steps.widened("bias", bias)
        saved = {"mean": "save_mean", "rstd": "save_rstd"}
        steps.normalise(
            epsilon, momentum, count, scales=scales, offsets=offsets, **saved, **tracked
        )
        return steps.plan(steps.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        x = random.standard_normal((8, 64, 56, 56), np.float32)
        return (x, *random.random((4, 64), np.float32) + 0.5), {"format": "NCHW"}

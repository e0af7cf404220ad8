from typing import Any

import numpy as np

from ascops import (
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
from ascops.shapes import same
from ascops_norm._shared.channels import PLAIN_FORMATS, VARIANTS, Passes, channel_shapes

_STATISTICS = ("running_mean", "running_var", "save_mean", "save_rstd")


class BatchNormGradV3(Operator):
    """dweight = sum(dy * h) and dbias = sum(dy) for each channel, with h = (x - mean) * rstd.

    In training, dx = (dy - mean(dy) - h * mean(dy * h)) * weight * rstd, from the saved statistics.
    Otherwise dx = dy * weight * rstd, from the running ones. The other two may be absent.
    """

    inputs = (
        Input("dy", FLOATS),
        Input("x", FLOATS, like="dy"),
        Input("weight", FLOATS),
        *(Input(name, FLOATS, optional=True) for name in _STATISTICS[:2]),
        *(Input(name, ("float32",), optional=True) for name in _STATISTICS[2:]),
    )
    outputs = (Output("dx", may_be="dy"), Output("dweight"), Output("dbias"))
    attrs = (
        Attr("is_training", bool, default=True),
        Attr("epsilon", float, default=1e-5, minimum=0),
        Attr("format", str, default="ND", choices=PLAIN_FORMATS),
    )
    variants = VARIANTS

    def infer_shape(
        self,
        dy: Shape,
        x: Shape,
        weight: Shape,
        *statistics: Shape | None,
        is_training: bool,
        format: str,
    ) -> tuple[Shape, ...]:
        named = dict(zip(_STATISTICS, statistics, strict=True))
        for name in _STATISTICS[2:] if is_training else _STATISTICS[:2]:
            if named[name] is None:
                raise ArgumentError(
                    f"{name} is required if is_training is {is_training}: it is None"
                )
        dx, each = channel_shapes(same(dy=dy, x=x), format, weight=weight, **named)
        return dx, each, each

    def infer_dtype(
        self, dy: DType, x: DType, weight: DType, *_: DType | None
    ) -> tuple[DType, ...]:
        return dy, weight, weight

    def tiling(
        self,
        dy: TensorDesc,
        x: TensorDesc,
        weight: TensorDesc,
        *statistics: TensorDesc,
        platform: Platform,
        is_training: bool,
        epsilon: float,
        format: str,
    ) -> Plan:
        channels = weight.size
        steps = Passes(platform, x, format, channels)
        names = {
            "scales": (scales := steps.widened("weight", weight)),
            "dscales": steps.rounded("dweight", weight.dtype, channels),
            "doffsets": steps.rounded("dbias", weight.dtype, channels),
        }
        if is_training:
            steps.gradient(**names, mean="save_mean", rstd="save_rstd")
        else:
            mean, variance = map(steps.widened, _STATISTICS[:2], statistics)
            steps.floats(channels, "rstds")
            frozen = steps.map("batch_norm_grad_v3", "frozen_rstd", channels, epsilon=epsilon)
            steps.add(frozen, variances=variance)
            steps.gradient(**names, mean=mean, rstd="rstds", dx=None)
            zeros = steps.filled("zeros", channels, 0)
            tensors = {"x": "dy", "scale": scales, "offset": zeros, "mean": zeros, "y": "dx"}
            steps.channels(
                "bn_infer", "bn_infer", {**tensors, "variance": variance}, epsilon=epsilon
            )
        return steps.plan(steps.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        random = np.random.default_rng(0)
        dy, x = random.standard_normal((2, 8, 64, 56, 56), np.float32)
        return (dy, x, *random.random((5, 64), np.float32) + 0.5), {"format": "NCHW"}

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
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, same, with_rank
from ascops_norm._shared.rows import normalised_shapes, plan_rows
from ascops_norm._shared.steps import Steps, root


class LayerNormV4(Operator):
    """y = (x - mean) * rstd * gamma + beta, with rstd = 1 / sqrt(variance + epsilon).

    It works over as many last axes as normalized_shape has elements, whose values are not read.
    """

    inputs = (
        Input("x", FLOATS),
        Input("normalized_shape", ("int32", "int64")),
        Input("gamma", FLOATS, optional=True),
        Input("beta", FLOATS, optional=True),
    )
    outputs = (Output("y", may_be="x"), Output("mean"), Output("rstd"))
    attrs = (Attr("epsilon", float, default=1e-5),)
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(
        self, x: Shape, normalized_shape: Shape, gamma: Shape | None, beta: Shape | None
    ) -> tuple[Shape, ...]:
        (axes,) = with_rank("normalized_shape", normalized_shape, 1)
        if axes == 0 or axes > (8 if x == UNKNOWN_RANK else len(x)):
            raise ShapeError(
                f"normalized_shape must have from one element to one for each axis of x: "
                f"it has {axes}, x is {x}"
            )
        row = same(gamma=gamma, beta=beta)
        if axes != UNKNOWN:
            row = with_rank("beta" if gamma is None else "gamma", row, axes)
        y, statistic = normalised_shapes("x", x, row)
        return y, statistic, statistic

    def infer_dtype(self, x: DType, *_: DType | None) -> tuple[DType, ...]:
        return x, FLOAT32, FLOAT32

    def tiling(
        self,
        x: TensorDesc,
        normalized_shape: TensorDesc,
        gamma: TensorDesc | None,
        beta: TensorDesc | None,
        *,
        platform: Platform,
        epsilon: float,
    ) -> Plan:
        steps, names = Steps(platform), {}
        row = TensorDesc(x.shape[-normalized_shape.size :], FLOAT32)
        if gamma and beta and gamma.dtype == beta.dtype == x.dtype:
            row = gamma
        else:
            for name, given, usual in (("gamma", gamma, 1), ("beta", beta, 0)):
                names[name] = (
                    steps.widened(name, given) if given else steps.filled(name, row.size, usual)
                )
        plan = plan_rows(
            __file__, "layer_norm_v4", x, row, platform, reductions=4, root_epsilon=root(epsilon)
        )
        steps.add(plan, **names)
        return steps.plan(plan.variant)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        x = normal((8, 128, 1024), np.float32)
        return (x, np.array([1024]), *normal((2, 1024), np.float32)), {}

from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Attr,
    DTypeError,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import UNKNOWN_RANK, merge
from ascops_norm.rms_norm.tiling import plan, rows_of


class RmsNorm(Operator):
    """y = x * rstd * gamma, with rstd = 1 / sqrt(mean(x^2) + epsilon) over the axes of gamma."""

    inputs = (Input("x", FLOATS), Input("gamma", FLOATS))
    outputs = (Output("y", may_be="x"), Output("rstd"))
    attrs = (Attr("epsilon", float, default=1e-6, minimum=0),)
    variants = ("empty", "short_rows", "whole_rows", "split_rows")

    def infer_shape(self, x: Shape, gamma: Shape) -> tuple[Shape, Shape]:
        if () in (x, gamma):
            raise ShapeError(f"x and gamma must have an axis: gamma is {gamma}, x is {x}")
        if UNKNOWN_RANK in (x, gamma):
            return x, UNKNOWN_RANK
        leading, row = x[: -len(gamma)], merge(x[-len(gamma) :], gamma)
        if row is None:
            raise ShapeError(f"gamma must match the last axes of x: gamma is {gamma}, x is {x}")
        if 0 in row:
            raise ShapeError(f"an empty row has no mean: gamma is {gamma}, x is {x}")
        return leading + row, leading + (1,) * len(row)

    def infer_dtype(self, x: np.dtype[Any], gamma: np.dtype[Any]) -> tuple[np.dtype[Any], ...]:
        if gamma not in (x, np.float32):
            raise DTypeError(f"gamma must be float32 or the dtype of x: gamma is {gamma}, x is {x}")
        return x, np.dtype(np.float32)

    def reads_strided(self, x: TensorDesc, gamma: TensorDesc) -> tuple[str, ...]:
        return ("x",) if rows_of(x, gamma.ndim) else ()

    def tiling(
        self, x: TensorDesc, gamma: TensorDesc, *, platform: Platform, epsilon: float
    ) -> Plan:
        return plan(x, gamma, platform, epsilon)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        normal = np.random.default_rng(0).standard_normal
        return (normal((8, 128, 1024), np.float32), normal(1024, np.float32)), {}

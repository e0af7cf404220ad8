from typing import Any

import numpy as np

import ascops
from ascops_signals.baseline.tiling import plan


class Baseline(ascops.Operator):
    """y = alpha * x."""

    inputs = (ascops.Input("x", ascops.FLOATS),)
    outputs = (ascops.Output("y"),)
    attrs = (ascops.Attr("alpha", float, default=2.0),)
    variants = ("empty", "flat")

    def infer_shape(self, x: ascops.Shape) -> tuple[ascops.Shape]:
        return (x,)

    def infer_dtype(self, x: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (x,)

    def tiling(
        self, x: ascops.TensorDesc, *, platform: ascops.Platform, alpha: float
    ) -> ascops.Plan:
        return plan(x, platform, alpha)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (np.linspace(-1, 1, 100_000, dtype=np.float32),), {}

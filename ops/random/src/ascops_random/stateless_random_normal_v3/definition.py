from typing import Any

import numpy as np

from ascops import Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_random._stream.rules import DTYPE, STATE, output_shape
from ascops_random.stateless_random_normal_v3.tiling import plan


class StatelessRandomNormalV3(Operator):
    """y = z * stdev + mean, with z from StatelessRandomNormalV2 and each term rounded to dtype.

    `shape`, `key` and `counter` are as there. `mean` and `stdev` each hold one element or as many
    as `y`: they do not broadcast, and any other size is a `TilingError`. `stdev` may be negative.
    """

    inputs = (*STATE, Input("mean", (np.float32,)), Input("stdev", (np.float32,)))
    outputs = (Output("y", may_be="mean"),)
    attrs = (DTYPE,)
    variants = ("empty", "flat")

    def infer_shape(
        self, shape: TensorDesc, key: Shape, counter: Shape, mean: Shape, stdev: Shape
    ) -> tuple[Shape]:
        return (output_shape(shape, counter),)

    def infer_dtype(self, *inputs: np.dtype[Any], dtype: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (dtype,)

    def tiling(
        self,
        shape: TensorDesc,
        key: TensorDesc,
        counter: TensorDesc,
        mean: TensorDesc,
        stdev: TensorDesc,
        *,
        platform: Platform,
        dtype: np.dtype[Any],
    ) -> Plan:
        return plan(TensorDesc(output_shape(shape, counter.shape), dtype), mean, stdev, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], [42], [0, 0], 0.3, 1.7), {}

from typing import Any

import numpy as np

from ascops import ArgumentError, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_random._stream.rules import DTYPE, STATE, output_shape
from ascops_random.stateless_random_normal_v2.tiling import plan


class StatelessRandomNormalV2(Operator):
    """y = standard normals from Philox4x32-10, each fixed by key, counter and its position.

    `shape` holds the sizes of `y`, and `key` one element. `counter` holds its low half and then its
    high half. `alg` is 1 (Philox) or 3 (automatic, also Philox).
    """

    inputs = (*STATE, Input("alg", (np.int32,), scalar=True, value_dependent=True))
    outputs = (Output("y"),)
    attrs = (DTYPE,)
    variants = ("empty", "flat")

    def infer_shape(
        self, shape: TensorDesc, key: Shape, counter: Shape, alg: TensorDesc
    ) -> tuple[Shape]:
        if alg.values and alg.values[0] not in (1, 3):
            raise ArgumentError(
                f"alg must be 1 (Philox) or 3 (automatic, also Philox): alg is {alg.values[0]}"
            )
        return (output_shape(shape, counter),)

    def infer_dtype(self, *inputs: np.dtype[Any], dtype: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (dtype,)

    def tiling(
        self,
        shape: TensorDesc,
        key: TensorDesc,
        counter: TensorDesc,
        alg: TensorDesc,
        *,
        platform: Platform,
        dtype: np.dtype[Any],
    ) -> Plan:
        return plan(TensorDesc(output_shape(shape, counter.shape), dtype), platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], [42], [0, 0], 1), {}

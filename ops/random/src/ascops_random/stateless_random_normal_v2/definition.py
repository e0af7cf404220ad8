from typing import Any

import numpy as np

from ascops import ArgumentError, DType, Input, KernelSource, Output, Plan, Platform, TensorDesc
from ascops_random._shared.sampler import STATE, Sampler, plan

_SOURCE = KernelSource(__file__)


class StatelessRandomNormalV2(Sampler):
    """y = standard normals from Philox4x32-10, each fixed by key, counter and its position.

    `shape` holds the sizes of `y`, and `key` one element. `counter` holds its low half and then its
    high half. `alg` is 1 (Philox) or 3 (automatic, also Philox).
    """

    inputs = (*STATE, Input("alg", (np.int32,), scalar=True, value_dependent=True))
    outputs = (Output("y"),)

    def infer_shape(self, *inputs: Any) -> tuple[Any]:
        if (alg := inputs[3].values) and alg[0] not in (1, 3):
            raise ArgumentError(
                f"alg must be 1 (Philox) or 3 (automatic, also Philox): alg is {alg[0]}"
            )
        return super().infer_shape(*inputs)

    def tiling(self, shape: TensorDesc, *_: TensorDesc, platform: Platform, dtype: DType) -> Plan:
        y = TensorDesc(shape.values or (), dtype)
        return plan(_SOURCE, "stateless_random_normal_v2", (dtype,), y, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], [42], [0, 0], 1), {}

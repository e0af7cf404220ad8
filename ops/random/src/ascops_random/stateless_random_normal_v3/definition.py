from typing import Any

import numpy as np

from ascops import DType, Input, KernelSource, Output, Plan, Platform, TensorDesc
from ascops.tiling import tile_bytes
from ascops_random._shared.sampler import STATE, Sampler, check_not_broadcast, logs_bytes, plan

_SOURCE = KernelSource(__file__)


class StatelessRandomNormalV3(Sampler):
    """y = z * stdev + mean, with z from StatelessRandomNormalV2 and each term rounded to dtype.

    `shape`, `key` and `counter` are as there. `mean` and `stdev` each hold one element or as many
    as `y`: they do not broadcast, and any other size is a `TilingError`. `stdev` may be negative.
    """

    inputs = (*STATE, Input("mean", (np.float32,)), Input("stdev", (np.float32,)))
    outputs = (Output("y", may_be="mean"),)

    def tiling(self, *inputs: TensorDesc, platform: Platform, dtype: DType) -> Plan:
        shape, _, _, mean, stdev = inputs
        y, operands = TensorDesc(shape.values or (), dtype), {"mean": mean, "stdev": stdev}
        for name, operand in operands.items():
            check_not_broadcast(name, operand, y)

        def ub_bytes(tile: int) -> int:
            own = logs_bytes(tile) + (0 if dtype.itemsize == 4 else 2 * tile)
            tiles = (tile if each.size > 1 else 1 for each in (mean, stdev))
            return own + sum(tile_bytes(mean.dtype, each, platform.buffers) for each in tiles)

        types = dtype, mean.dtype
        flags = {f"{name}_is_tensor": operand.size > 1 for name, operand in operands.items()}
        return plan(_SOURCE, "stateless_random_normal_v3", types, y, platform, ub_bytes, **flags)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], [42], [0, 0], 0.3, 1.7), {}

from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Array,
    Attr,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.tiling import tile_bytes
from ascops_random._shared.probabilities import as_bits, check_probabilities
from ascops_random._shared.sampler import SEED, STATE, check_not_broadcast, plan, shape_from

_SOURCE = KernelSource(__file__)

DTYPES = (*FLOATS, *map(np.dtype, ("bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")))


class StatelessBernoulli(Operator):
    """y = 1 with probability `prob` and else 0, each fixed by seed, offset and its position.

    `shape` holds the sizes of `y`. `prob` holds one element or as many as `y`, each from 0 to 1,
    and counts in steps of 2^-31. Each `offset` selects a separate stream.
    """

    inputs = (STATE[0], Input("prob", FLOATS), *SEED)
    outputs = (Output("y", may_be="prob"),)
    attrs = (Attr("dtype", np.dtype, default="float32", choices=DTYPES),)
    variants = ("empty", "flat")

    def infer_shape(self, shape: TensorDesc, *_: Shape) -> tuple[Shape]:
        return (shape_from(shape),)

    def infer_dtype(self, *_: DType, dtype: DType) -> tuple[DType]:
        return (dtype,)

    def check_values(self, shape: Array, prob: Array, *_: Array) -> None:
        check_probabilities("prob", prob)

    def tiling(
        self, shape: TensorDesc, prob: TensorDesc, *_: TensorDesc, platform: Platform, dtype: DType
    ) -> Plan:
        y = TensorDesc(shape.values or (), dtype)
        check_not_broadcast("prob", prob, y)
        return plan(
            _SOURCE,
            "stateless_bernoulli",
            (prob.dtype,),
            y,
            platform,
            lambda tile: tile_bytes(prob.dtype, tile, platform.buffers),
            as_floats=False,
            one=int(as_bits(np.ones((), dtype))),
            y_bytes=dtype.itemsize,
            prob_is_tensor=prob.size > 1,
        )

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], 0.3, 42, 0), {}

"""Chooses what draws a run of samples."""

import numpy as np

from ascops import FLOAT32, FLOATS, Array, DType, Input, Shape
from ascops.front import empty
from ascops_random._functions import float64
from ascops_random._functions.arguments import FLOAT64, Operand
from ascops_random.stateless_random_normal_v2.definition import StatelessRandomNormalV2
from ascops_random.stateless_random_normal_v3.definition import StatelessRandomNormalV3

# An operator takes an array sooner than it converts a number to int32.
PHILOX = np.array(1, np.int32)

_STANDARD = StatelessRandomNormalV2()
# Its kernel also takes operands that already have the result's dtype.
_SCALED = StatelessRandomNormalV3().adapted(
    "normal", Input("mean", FLOATS), Input("stdev", FLOATS, like="mean")
)


def operand_dtype(mean: Operand, std: Operand, dtype: DType) -> DType:
    """The dtype in which `draw` should get these operands. A float serves for 32 or 64 bits."""
    arrays = {each.dtype for each in (mean, std) if not isinstance(each, float) and each.size > 1}
    return dtype if dtype == FLOAT64 or arrays == {dtype} else FLOAT32


def draw(
    shape: Shape,
    dtype: DType,
    key: int,
    counter: tuple[int, int],
    mean: Operand,
    std: Operand,
    out: Array | None,
) -> Array:
    """Arrays are contiguous and apart from `out`, and an operand holds one element or as many."""
    is_standard = type(mean) is type(std) is float and mean == 0.0 and std == 1.0
    if dtype.itemsize == 8:
        y = empty(shape, dtype) if out is None else out
        float64.fill(y, key, counter)
        if not is_standard:
            with np.errstate(all="ignore"):
                np.add(np.multiply(y, std, out=y), mean, out=y)
        return y
    if is_standard:
        return _STANDARD(shape, key, counter, PHILOX, dtype=dtype, out=out)[0]
    return _SCALED(shape, key, counter, mean, std, dtype=dtype, out=out)[0]

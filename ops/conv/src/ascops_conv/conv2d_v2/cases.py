from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.drawn import convolution
from ascops_conv.conv2d_v2.reference import reference
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    x, filter, y, attrs = convolution(d, ("NCHW", "NHWC"), ("NCHW", "NHWC", "HWCN"))
    bias = d.optional(d.floats(y[attrs["data_format"].index("C")], dtype))
    mode = d.choice(("SPECIFIC", "SAME", "SAME_UPPER", "SAME_LOWER"), weights=(12, 1, 1, 1))
    # The weights are finite, since kernels may skip the padding or multiply by it.
    weights = d.floats(filter, dtype, special=(0.0,))
    return Case(d.floats(x, dtype), weights, bias, pad_mode=mode, **attrs)


def allowances(x: Array, filter: Array, bias: Array | None, **attrs: Any) -> dict[str, Allowance]:
    bias = None if bias is None else np.abs(bias)
    return {"y": Cancellation(reference(np.abs(x), np.abs(filter), bias, **attrs)[0])}

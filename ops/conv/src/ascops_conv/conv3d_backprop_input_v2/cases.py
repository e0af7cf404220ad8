from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.drawn import gradients_convolution
from ascops_conv.conv3d_backprop_input_v2.reference import reference
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    x, filter, y, attrs = gradients_convolution(d)
    bias = d.optional(d.floats(x[attrs["data_format"].index("C")], dtype))
    # The weights are finite, since kernels may skip the padding or multiply by it.
    weights = d.floats(filter, dtype, special=(0.0,))
    size = np.array(x, d.choice((np.int64, np.int32)))
    return Case(size, weights, d.floats(y, dtype), bias, **attrs)


def allowances(
    input_size: Array, filter: Array, out_backprop: Array, bias: Array | None, **attrs: Any
) -> dict[str, Allowance]:
    bias = None if bias is None else np.abs(bias)
    (sums,) = reference(input_size, np.abs(filter), np.abs(out_backprop), bias, **attrs)
    return {"y": Cancellation(sums)}

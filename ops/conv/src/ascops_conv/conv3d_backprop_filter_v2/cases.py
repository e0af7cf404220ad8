from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.drawn import gradients_convolution
from ascops_conv.conv3d_backprop_filter_v2.reference import reference
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    x, filter, y, attrs = gradients_convolution(d)
    # The gradient is finite, since kernels may skip the padding of x or multiply by it.
    out_backprop = d.floats(y, dtype, special=(0.0,))
    size = np.array(filter, d.choice((np.int64, np.int32)))
    return Case(d.floats(x, dtype), size, out_backprop, rounded=d.chance(), **attrs)


def allowances(
    x: Array, filter_size: Array, out_backprop: Array, **attrs: Any
) -> dict[str, Allowance]:
    return {"y": Cancellation(reference(np.abs(x), filter_size, np.abs(out_backprop), **attrs)[0])}

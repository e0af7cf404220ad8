from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.taps import Taps, as_nchw, filter_order, grouped


def reference(
    input_size: Array, filter: Array, out_backprop: Array, bias: Array | None, **attrs: Any
) -> tuple[Array]:
    order, groups = attrs["data_format"], attrs["groups"]
    y = np.zeros(tuple(input_size))
    dx, filter = as_nchw(y, order), as_nchw(filter, filter_order(**attrs))
    taps = Taps(dx, filter, **attrs)
    padded, weights = grouped(np.pad(dx, taps.pads), 1, groups), grouped(filter, 0, groups)
    dy = grouped(as_nchw(out_backprop, order), 1, groups)
    for tap, at in taps:
        padded[at] += np.einsum("ngfhw,gfc->ngchw", dy, weights[tap])
    dx += padded[taps.inside].reshape(dx.shape)
    if bias is not None:
        dx += bias.astype(np.float64)[:, None, None]
    return (y,)

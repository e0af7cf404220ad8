from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.taps import Taps, as_nchw, filter_order, grouped


def reference(x: Array, filter_size: Array, out_backprop: Array, **attrs: Any) -> tuple[Array]:
    order, groups = attrs["data_format"], attrs["groups"]
    y = np.zeros(tuple(filter_size))
    x, dw = as_nchw(x, order), as_nchw(y, filter_order(**attrs))
    taps = Taps(x, dw, **attrs)
    image = grouped(np.pad(x, taps.pads), 1, groups)
    dy = grouped(as_nchw(out_backprop, order), 1, groups)
    for tap, at in taps:
        dw[tap] = np.einsum("ngfhw,ngchw->gfc", dy, image[at]).reshape(dw.shape[:2])
    return (y,)

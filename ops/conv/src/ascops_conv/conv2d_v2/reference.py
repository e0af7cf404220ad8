from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.taps import Taps, as_nchw, filter_order, grouped


def reference(x: Array, filter: Array, bias: Array | None, **attrs: Any) -> tuple[Array]:
    order, groups = attrs["data_format"], attrs["groups"]
    x, filter = as_nchw(x, order), as_nchw(filter, filter_order(**attrs))
    taps = Taps(x, filter, **attrs)
    image, weights = grouped(np.pad(x, taps.pads), 1, groups), grouped(filter, 0, groups)
    terms = (np.einsum("ngchw,gfc->ngfhw", image[at], weights[tap]) for tap, at in taps)
    y = np.reshape(sum(terms), (len(x), len(filter), *taps.outputs))
    if bias is not None:
        y += bias.astype(np.float64)[:, None, None]
    return (y.transpose(["NCHW".index(axis) for axis in order]),)

from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.corners import corners


def reference(x: Array, offsets: Array, **attrs: Any) -> tuple[Array]:
    around = list(corners(x, offsets, **attrs))
    y = around[0].mask * np.sum([corner.weight * corner.values for corner in around], axis=0)
    n, ho, wo, _, kh, kw, _ = y.shape
    return (y.transpose(0, 1, 4, 2, 5, 3, 6).reshape(n, ho * kh, wo * kw, x.shape[3]),)

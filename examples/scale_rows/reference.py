"""What ScaleRows computes, for `ascops check --reference`."""

import numpy as np

from ascops import Array


def reference(x: Array, weight: Array, scale: float) -> Array:
    return np.asarray(x * weight * scale)

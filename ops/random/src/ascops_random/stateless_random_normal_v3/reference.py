from typing import Any

import numpy as np

from ascops import Array
from ascops_random._shared.reference import standard_normals


def reference(
    shape: Array, key: Array, counter: Array, mean: Array, stdev: Array, *, dtype: np.dtype[Any]
) -> tuple[Array]:
    def rounded(values: Array) -> Array:
        return values.astype(dtype).astype(np.float64).ravel()

    z = standard_normals(shape, key, counter)
    return ((rounded(rounded(z) * rounded(stdev)) + rounded(mean)).reshape(z.shape),)

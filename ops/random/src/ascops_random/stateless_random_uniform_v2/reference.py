import math

import numpy as np

from ascops import Array, DType
from ascops_random._shared.floats import finfo
from ascops_random._shared.reference import philox


def reference(
    shape: Array,
    key: Array,
    counter: Array,
    alg: Array,
    *,
    dtype: DType,
    minval: float,
    maxval: float,
    wide: bool,
) -> tuple[Array]:
    size, levels = math.prod(shape.tolist()), 2 ** (23 if wide else finfo(dtype).nmant)
    u = philox(key, counter, (size + 3) // 4).ravel()[:size] % int(levels) / levels
    below_the_end = float(np.nextafter(*np.array([maxval, minval], "f4").astype(dtype)))
    return (np.minimum(minval + (maxval - minval) * u, below_the_end).reshape(shape.tolist()),)

import math

import numpy as np

from ascops import Array
from ascops_random._shared.reference import is_below, seeded


def reference(shape: Array, prob: Array, seed: Array, offset: Array) -> tuple[Array]:
    size = math.prod(shape.tolist())
    words = seeded(seed, offset, (size + 3) // 4).ravel()[:size]
    return (is_below(words, prob.ravel()).astype(np.float64).reshape(shape.tolist()),)

"""How samples from two different streams are compared."""

import numpy as np

from ascops import Array


def same_moments(ours: Array, theirs: Array) -> bool:
    a, b = ours.astype(np.float64), theirs.astype(np.float64)
    # Six standard errors of a difference of means, and bfloat16's rounding.
    limit = b.std() * (6 * np.sqrt(2 / b.size) + 2**-8)
    return bool(abs(a.mean() - b.mean()) < limit and abs(a.std() - b.std()) < limit)

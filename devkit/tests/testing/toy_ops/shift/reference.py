import numpy as np


def reference(total, x, bias, count, *, scale):
    return total + count.sum(dtype=np.int64), scale * x.astype(np.float64) - (
        0 if bias is None else bias
    )

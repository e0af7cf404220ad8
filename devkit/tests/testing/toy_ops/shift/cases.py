import numpy as np

from ascops_devkit.testing import Cancellation, Case


def draw(d):
    shape = d.shape(d.size(least=0))
    x, bias = d.floats(shape, d.dtype()), d.optional(d.floats(shape, "float32"))
    if d.chance(0.2):  # The terms all but cancel.
        bias = (0.3 * x.astype(np.float64)).astype(np.float32)
    total = d.integers(3, "int64", -5, 5)
    return Case(total, x, bias, d.integers(2, "int32", 1, 9), scale=d.choice((1.0, 0.3)))


def allowances(total, x, bias, count, *, scale):
    terms = np.abs(scale * x.astype(np.float64)) + (0 if bias is None else np.abs(bias))
    return {"y": Cancellation(terms)}

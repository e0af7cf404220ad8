import math

from ascops_devkit.testing import Case


def draw(d):
    dtype, size = d.choice(("float32", "bfloat16")), d.size(least=0)
    state, b, fourth, e = (d.floats(size, dtype, 1, 2) for _ in range(4))
    a, c = d.floats(size, dtype, 1, 2, special=(math.nan,)), d.floats(size, "f4", 1, 2)
    scalar = d.floats(1, dtype, 1, 2)
    return Case(state, a, b, c, fourth, scalar, d.optional(e), gain=d.choice((0.5, 3.0)))

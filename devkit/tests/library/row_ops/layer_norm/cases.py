import numpy as np

from ascops_devkit.testing import Case


def draw(d):
    dtype, cols = d.choice(("f4", "f2")), d.size(least=2, edges=(512,))
    rows = d.size(max(5, d.budget // cols), least=0)
    # Every element is far from its row's mean, and beta outweighs the rest, so no result cancels.
    x = d.floats((rows, cols), dtype, 1, 2)
    x[:, ::2] -= 8
    slow = np.asarray(d.rng.random(rows) < 0.3, dtype)
    return Case(x, d.floats(cols, dtype, 0.5, 1), d.floats(cols, "f4", 10, 20), slow)

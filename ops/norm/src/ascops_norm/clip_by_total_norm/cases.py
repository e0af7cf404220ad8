import math

import numpy as np

from ascops_devkit.testing import Case, Draw


def draw(d: Draw) -> Case:
    x = d.floats(d.shape(d.size(least=0)), d.dtype())
    norm = d.floats(d.choice(((), (1,))), "float32", 0, 8)
    if x.dtype != "float16" and d.chance(0.2):  # The factor is then too small for float32.
        x, norm = (x * 1e37).astype(x.dtype), np.asarray(norm * np.float32(1e37))
    return Case(x, norm, max_norm=d.choice((1.0, 1e-5, 0.0, math.inf)))

import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_random._shared.cases import draw_state

_BOUNDS = ((0.0, 1.0), (-0.02, 0.02), (3.0, 3.0), (1000.0, 1001.0), (-6e4, 0.0), (0.0, 1e-37))


def draw(d: Draw) -> Case:
    inputs = *draw_state(d), np.array(d.choice((1, 3)), np.int32)
    low, high = d.choice(_BOUNDS)
    return Case(*inputs, dtype=d.dtype(), minval=low, maxval=high, wide=d.chance())


def allowances(*inputs: Array, minval: float) -> dict[str, Allowance]:
    return {"y": Cancellation(2 * minval)}

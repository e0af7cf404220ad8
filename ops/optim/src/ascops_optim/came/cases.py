import math

from ascops_devkit.testing import Draw
from ascops_optim import came_state, came_step


def call(d: Draw) -> None:
    """No registered operator launches this folder's kernels."""
    stack = (d.integer(1, 3000), d.integer(1, 5), d.integer(1, 5))
    shape, dtype = stack if d.chance(0.3) else d.shape(d.size(), most_rank=3), d.dtype()
    param, grad = (d.floats(shape, dtype, special=()) for _ in range(2))
    if d.chance(0.3) and dtype != "float16":  # Sums of squares that overflow.
        grad[...] *= dtype.type(1e20)
    state = {
        name: d.floats(a.shape, a.dtype, 0.5, special=()) for name, a in came_state(param).items()
    }
    threshold = d.choice((1.0, 0.1, math.inf))
    # Averages that stand still leave a huge gradient's u huge.
    betas = (0.9, d.choice((0.999, 1.0)), 0.9999)
    came_step(param, grad, state, lr=0.5, betas=betas, clip_threshold=threshold, weight_decay=0.1)

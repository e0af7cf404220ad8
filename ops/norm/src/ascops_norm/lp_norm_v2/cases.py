import math

from ascops_devkit.testing import Case, Draw


def draw(d: Draw) -> Case:
    p = d.choice((2.0, 2.0, 2.0, 1.0, 0.0, math.inf, -math.inf, 3.0, 0.5, -1.5))
    dtype, cols = d.dtype(), d.size(least=int(p < 0 or p == math.inf), edges=(512,))
    rows = d.size(max(3, d.budget // max(cols, 1)), least=0) if d.chance(0.7) else 1
    x = d.floats((rows, cols), dtype)
    if dtype != "float16" and d.chance(0.2):  # Powers that float32 cannot hold.
        x = (x * d.rng.choice((1, 1e28, 1e-28), (rows, 1))).astype(dtype)
    row = d.shape(cols, most_rank=3)
    axes = () if rows == 1 and d.chance() else tuple(range(-len(row), 0))
    return Case(
        x.reshape(d.shape(rows, most_rank=4) + row),
        p=p,
        axes=axes,
        keepdim=d.chance(),
        epsilon=d.choice((1e-12, 0.0, 1.0)),
        wide_output=d.chance(),
    )

from typing import Any

import numpy as np

from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import matrix, scalar
from ascops_optim._shared.reference import faded, numbers, sums
from ascops_optim.apply_came_part3.reference import clipped


def draw(d: Draw) -> Case:
    n, m = shape = matrix(d)
    global_shape = d.optional(np.array([d.choice((n, 4 * n, 0, -n)), d.choice((m, 3 * m, -m))]))
    return Case(
        d.floats(shape, "float32"),
        d.floats(shape, d.dtype()),
        scalar(d, (1e-16, 0.5, 1e-3)),
        scalar(d, (0.9, 0.5, 0.0, 1.0)),
        scalar(d, (1.0, 0.25, 1e9, 0.0, -1.0)),
        scalar(d, [n * m * each for each in (1.3, 0.5, 100.0, 0.0, np.nan, np.inf)]),
        global_shape,
        use_first_moment=d.chance(0.7),
    )


def allowances(*inputs: Any) -> dict[str, Cancellation]:
    u, m, _, beta1, clip_threshold, sum_square_u, global_shape = inputs
    v, (beta1,) = clipped(u, clip_threshold, sum_square_u, global_shape), numbers(beta1)
    terms = faded(beta1, np.abs(m.astype(np.float64))) + (1 - beta1) * np.abs(v)
    # An error e in the difference x is an error 2 x e in its square.
    difference = faded(beta1, np.abs(v - m.astype(np.float64)))
    squares = map(Cancellation, sums(2 * difference * (np.abs(v) + terms)))
    named = dict(zip(("sum_u_r", "sum_u_c", "sum_u_rc"), squares, strict=True))
    return {"m": Cancellation(terms), **named}

"""What the float64 references share. Nothing here serves a kernel or its tiling."""

import numpy as np

from ascops import Array


def wide(*arrays: Array) -> list[Array]:
    return [array.astype(np.float64) for array in arrays]


def numbers(*arrays: Array) -> list[Array]:
    return [array.reshape(()) for array in wide(*arrays)]


def faded(keep: Array | float, state: Array) -> Array:
    """keep * state, but a state with no memory forgets infinities and NaN too."""
    return np.asarray(keep * state if keep != 0 else np.zeros_like(state))


def sums(q: Array) -> tuple[Array, Array, Array]:
    return q.sum(-1), q.sum(-2), q.sum((-2, -1))


def averages(
    r: Array,
    c: Array,
    beta: Array,
    given: tuple[Array, Array, Array],
    sum_r: Array | None,
    global_shape: Array | None,
    stored: tuple[Array, Array] | None,
) -> tuple[Array, Array, Array]:
    """r', c', and sqrt(r' c' / d) from r' and c' as they are stored: `stored`, or else rounded."""
    dtype = r.dtype
    r, c, row_sums, col_sums = wide(r, c, *given[:2])
    beta, total, sum_r = numbers(beta, given[2], np.asarray(r.sum()) if sum_r is None else sum_r)
    n, m = (r.size, c.size) if global_shape is None else global_shape.tolist()
    if n * m == 0:
        return r, c, np.zeros((r.size, c.size))
    r = faded(beta, r) + (1 - beta) * row_sums / m
    c = faded(beta, c) + (1 - beta) * col_sums / n
    d = faded(beta, sum_r) / n + (1 - beta) * total / n / m
    kept_r, kept_c = wide(*(stored or (r.astype(dtype), c.astype(dtype))))
    return r, c, np.sqrt(np.outer(kept_r, kept_c) / d)

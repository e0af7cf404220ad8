import numpy as np

from ascops import Array
from ascops_optim._shared.reference import faded, numbers, sums, wide


def clipped(u: Array, threshold: Array, sum_square_u: Array, global_shape: Array | None) -> Array:
    threshold, sum_square_u = numbers(threshold, sum_square_u)
    n, m = u.shape if global_shape is None else global_shape.tolist()
    ratio = sum_square_u / n / m / threshold if n > 0 and m > 0 and threshold > 0 else 1.0
    return np.asarray(u.astype(np.float64) / np.fmax(1.0, ratio))


def reference(
    u: Array,
    m: Array,
    eps: Array,
    beta1: Array,
    clip_threshold: Array,
    sum_square_u: Array,
    global_shape: Array | None,
    *,
    use_first_moment: bool,
) -> tuple[Array, ...]:
    v = clipped(u, clip_threshold, sum_square_u, global_shape)
    (m,), (eps, beta1) = wide(m), numbers(eps, beta1)
    updated = faded(beta1, m) + (1 - beta1) * v
    rows, cols, total = sums((v - updated) ** 2 + eps)
    return updated if use_first_moment else m, rows, cols, total.reshape(1)

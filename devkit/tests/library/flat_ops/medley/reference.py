import numpy as np


def reference(state, a, b, c, d, scalar, e, *, gain):
    state, a, b, c, d = (each.astype(np.float64) for each in (state, a, b, c, d))
    moved = (gain * a + state**2 * b + c) * (a + 1) / 2 + state * float(scalar.item())
    maths = a**0.5 + np.exp(-b) + np.log(2 + c) + abs(d - 3) + 1 / a
    maths += np.maximum(a, b) * np.minimum(1.5, c) + 4 - d
    chosen = np.select([a < b, a >= 1.5], [c, 7], d) + 16 * (c > d) + 32 * ~np.isnan(a)
    moved += 0 if e is None else e.astype(np.float64)
    return moved, maths, chosen + 64 * (b >= 1.5), np.sum(a * b).reshape(1)

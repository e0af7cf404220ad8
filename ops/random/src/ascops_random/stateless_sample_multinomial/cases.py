import numpy as np

from ascops_devkit.testing import Case, Draw
from ascops_random._shared.cases import draw_seed


def draw(d: Draw) -> Case:
    dtype, classes, from_weights = d.dtype(), d.size(edges=(64, 4096)), d.chance(0.6)
    replacement = not from_weights or d.chance()
    rows = d.size(min(d.budget // classes, 70), least=0)
    shape = (classes,) if rows == 1 and d.chance() else (rows, classes)
    weights = d.rng.uniform(0.1, 1, shape) ** d.choice((1, 4))
    zeros = d.integer(0, classes - 1) if d.chance() else 0
    weights[..., d.rng.permutation(classes)[:zeros]] = d.choice((0.0, -0.0))
    if from_weights:
        x = weights * (1 if dtype == np.float16 else d.choice((1, 1e30, 1e-35)))
    else:
        x = weights.cumsum(-1) / weights.sum(-1, keepdims=True) * d.choice((1, 0.99))
    most = min(d.budget // max(rows, 1), 64 * d.budget // max(x.size, 1))
    samples = d.size(most if replacement else min(most, classes - zeros, 80))
    attrs = {"num_samples": samples, "from_weights": from_weights, "replacement": replacement}
    return Case(x.astype(dtype), *draw_seed(d), **attrs)

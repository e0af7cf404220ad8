from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_loss.nll_loss.reference import reference


def draw(d: Draw) -> Case:
    dtype, rank = d.dtype(), d.choice((2, 4, 1), weights=(6, 3, 1))
    classes = d.size(300 if rank > 1 else None, edges=(64,))
    count = d.size(max(3, 4 * d.budget // classes), least=0) if rank > 1 else 1
    positions = d.shape(count, rank - 1) if rank > 1 else d.choice(((), (1,)))
    shape = (positions[0], classes, *positions[1:]) if rank > 1 else (classes,)

    label_dtype = np.dtype(d.choice(("int64", "int32", "uint8")))
    limits = np.iinfo(label_dtype)
    target = d.integers(positions, label_dtype, 0, min(classes - 1, limits.max))
    ignore_index = d.choice((-100, 0, classes - 1, 255, 2**32 + 1))
    if limits.min <= ignore_index <= limits.max:
        target[d.rng.random(positions) < d.choice((0.0, 0.3, 1.0), (3, 6, 1))] = ignore_index
    return Case(
        d.floats(shape, dtype, -8.0, d.choice((0.0, 8.0))),
        target,
        d.optional(d.floats(classes, dtype, 0.0, 2.0)),
        reduction=d.choice(("mean", "sum", "none")),
        ignore_index=ignore_index,
    )


def allowances(
    x: Array, target: Array, weight: Array | None, *, reduction: str, ignore_index: int
) -> dict[str, Any]:
    """Losses of both signs cancel, and so do weights."""
    magnitudes = reference(
        np.abs(x),
        target,
        None if weight is None else np.abs(weight),
        reduction=reduction,
        ignore_index=ignore_index,
    )
    return {"y": Cancellation(magnitudes[0]), "total_weight": Cancellation(magnitudes[1])}

from typing import Any

import numpy as np

from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shapes, scalar
from ascops_optim.fused_sgd.reference import reference

_NUMBERS = {
    "lr": (1e-3, 1.0, 0.0),
    "momentum": (0.9, 0.0, 1.0),
    "dampening": (0.0, 0.25, 1.0),
    "weight_decay": (0.0, 0.01, 0.5),
}


def draw(d: Draw) -> Case:
    dtype, shapes, has_momentum = d.dtype(), any_shapes(d), d.chance(0.7)
    sizes = (2.0, d.choice((2.0, 1e-3, 300.0)), 2.0)
    params, grads, x = ([d.floats(shape, dtype, -s, s) for shape in shapes] for s in sizes)
    return Case(
        *(params, grads, x if has_momentum else None),
        d.optional(scalar(d, (16.0, 0.3))),
        d.optional(np.array([0.01, 0.5, 0.125], np.float32)),
        **{name: d.choice(values) for name, values in _NUMBERS.items()},
        nesterov=has_momentum and d.chance(),
        maximize=d.chance(),
        is_first_step=d.chance(0.3),
    )


def allowances(*inputs: Any, **attrs: Any) -> dict[str, list[Cancellation]]:
    """With every term positive, the formula gives their size."""
    sizes = [each and [np.abs(array.astype(np.float64)) for array in each] for each in inputs[:3]]
    moved, _, ys = reference(*sizes, *inputs[3:], **attrs | {"maximize": False})
    params = [2 * before - after for before, after in zip(sizes[0], moved, strict=True)]
    return {"params": list(map(Cancellation, params)), "y": list(map(Cancellation, ys))}

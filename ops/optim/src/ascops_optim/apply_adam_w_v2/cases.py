from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascops import Array, Shape
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shape, positive, scalar
from ascops_optim.apply_adam_w_v2.reference import reference

STEPS = (1, 2, 7, 1000, 123_457, 1 << 40)
_NUMBERS = {
    "lr": (1e-3, 1.0, 0.0),
    "beta1": (0.9, 0.1, 0.0, 0.999),
    "beta2": (0.999, 0.99999, 0.1, 0.0),
    "weight_decay": (0.0, 0.01, 0.5),
    "eps": (1e-8, 0.5, 0.0),
}


def attributes(d: Draw) -> dict[str, Any]:
    numbers = {name: d.choice(values) for name, values in _NUMBERS.items()}
    return numbers | {"amsgrad": d.chance(), "maximize": d.chance()}


def gradient(d: Draw, shape: Shape, dtype: DTypeLike) -> Array:
    """Some have squares that float16 cannot hold."""
    scale = d.choice((2.0, 1e-3, 300.0, *(() if dtype == np.float16 else (1e15,))))
    return d.floats(shape, dtype, -scale, scale)


def averages(d: Draw, shape: Shape, dtype: DTypeLike) -> tuple[Array, Array]:
    if d.chance(0.2):
        return np.zeros(shape, dtype), np.zeros(shape, dtype)
    return d.floats(shape, dtype), positive(d, shape, dtype)


def draw(d: Draw) -> Case:
    dtype, shape, attrs = d.dtype(), any_shape(d), attributes(d)
    state = d.choice((dtype, np.dtype("float32")))
    step = scalar(d, STEPS, d.choice(("float32", "int64")))
    most = positive(d, shape, dtype) if attrs["amsgrad"] or d.chance(0.2) else None
    var, grad = d.floats(shape, state), gradient(d, shape, dtype)
    return Case(var, *averages(d, shape, state), grad, step, most, **attrs)


def allowances(*inputs: Any, **attrs: Any) -> dict[str, Cancellation]:
    """With signs that all point one way, the formula gives the size of its terms."""
    var, m, v, grad, step, most = inputs
    keywords = attrs | {"maximize": False, "weight_decay": 0.0}
    var, m, _, _ = reference(-np.abs(var), np.abs(m), v, np.abs(grad), step, most, **keywords)
    return {"var": Cancellation(var), "m": Cancellation(m)}

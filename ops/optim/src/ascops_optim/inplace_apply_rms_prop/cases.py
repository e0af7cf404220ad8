import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shape, gradient_scale, positive, scalar
from ascops_optim.inplace_apply_rms_prop.reference import reference

_SCALARS = (
    (1e-3, 1.0, 0.0, -0.5),
    (0.9, 0.99, 0.0, 1.0),
    (0.9, 0.0, 1.0),
    (1e-7, 1.0, 1e-10, 0.0, -1.0, np.nan),
)


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), any_shape(d)
    scale = gradient_scale(d, dtype)
    ms = np.zeros(shape, dtype) if d.chance(0.2) else positive(d, shape, dtype)
    narrow = d.choice((0.0, 1.0, 0.5))
    scalars = [scalar(d, each, dtype if d.chance(narrow) else "float32") for each in _SCALARS]
    var, mom, grad = (d.floats(shape, dtype, -size, size) for size in (2.0, 0.1, scale))
    return Case(var, ms, mom, *scalars, grad, use_locking=d.chance(0.1))


def allowances(var: Array, *rest: Array) -> dict[str, Cancellation]:
    mom = reference(var, *map(np.abs, rest[:5]), rest[5], np.abs(rest[6]))[2]
    return {"var": Cancellation(np.abs(var.astype(np.float64)) + mom), "mom": Cancellation(mom)}

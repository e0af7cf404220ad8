import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.rms_norm.cases import draw as draw_rms_norm
from ascops_norm.rms_norm_grad.reference import reference


def draw(d: Draw) -> Case:
    x, gamma = draw_rms_norm(d).inputs
    shape = x.shape[: x.ndim - gamma.ndim] + (1,) * gamma.ndim * d.chance()
    # Any rstd of about the right size: it is used as given.
    rows = np.nan_to_num(np.abs(x.astype(np.float64)), posinf=0).reshape(-1, gamma.size)
    sizes = rows.max(axis=1, initial=1e-3).reshape(shape)
    rstd = np.asarray(d.floats(shape, "float32", 0.2, 4) / sizes, np.float32)
    return Case(d.floats(x.shape, x.dtype), x, rstd, gamma)


def allowances(dy: Array, x: Array, rstd: Array, gamma: Array) -> dict[str, Allowance]:
    dy, x, rstd, gamma = (np.abs(each.astype(np.float64)) for each in (dy, x, rstd, gamma))
    difference, dgamma = reference(dy, x, rstd, gamma)
    # With no negative term, dx is rstd * g less the other term; this adds the two instead.
    first = reference(dy, 0 * x, rstd, gamma)[0]
    return {"dx": Cancellation(2 * first - difference), "dgamma": Cancellation(dgamma)}

import numpy as np

from ascops import Array, Shape
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.layer_norm_grad_v3.reference import reference
from ascops_norm.layer_norm_v4.cases import draw as draw_forward


def statistics(d: Draw, x: Array, axes: Shape) -> tuple[Array, Array]:
    """Any mean and rstd of about the right size: they are used as given."""
    finite = np.nan_to_num(np.abs(x.astype(np.float64)), posinf=0)
    size = finite.max(axes, keepdims=True, initial=1e-3)
    mean = d.floats(size.shape, "float32", -1, 1) * size
    return mean.astype("f4"), (d.floats(size.shape, "float32", 0.2, 4, special=()) / size).astype(
        "f4"
    )


def draw(d: Draw) -> Case:
    x, row, *_ = draw_forward(d).inputs
    mean, rstd = statistics(d, x, tuple(range(-row.size, 0)))
    gamma = d.floats(tuple(row), d.dtype() if d.chance() else x.dtype)
    mask = tuple(int(not d.chance(0.1)) for _ in range(3))
    return Case(d.floats(x.shape, x.dtype), x, rstd, mean, gamma, output_mask=mask)


def allowances(*inputs: Array) -> dict[str, Allowance]:
    sizes = map(Cancellation, reference(*inputs, bound=True))
    return dict(zip(("pd_x", "pd_gamma", "pd_beta"), sizes, strict=True))

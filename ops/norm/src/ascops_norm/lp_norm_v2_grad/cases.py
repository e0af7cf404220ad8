import numpy as np

from ascops_devkit.testing import Case, Draw
from ascops_norm._shared.lp import norm_shape
from ascops_norm.lp_norm_v2.cases import draw as draw_forward


def draw(d: Draw) -> Case:
    forward = draw_forward(d)
    (x,), attrs = forward.inputs, {name: forward.attrs[name] for name in ("p", "axes", "keepdim")}
    x[~np.isfinite(x.astype(np.float32))] = 2  # Such a norm has no slope. These may tie instead.
    dy = d.floats(norm_shape(x.shape, **attrs), d.dtype(), special=(0,))
    return Case(dy, x, **attrs, epsilon=d.choice((1e-12, 0.0, 1.1)))

import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.group_norm_grad.reference import reference
from ascops_norm.group_norm_v2.cases import draw as draw_forward
from ascops_norm.group_norm_v2.reference import grouped
from ascops_norm.layer_norm_grad_v3.cases import statistics

_OUTPUTS = ("dx", "dgamma", "dbeta")


def draw(d: Draw) -> Case:
    forward = draw_forward(d)
    (x, gamma, _), groups, format = (
        forward.inputs,
        forward.attrs["num_groups"],
        forward.attrs["format"],
    )
    # Under an infinite weight, the order of the terms decides between an infinity and NaN.
    gamma[np.isinf(gamma)] = 0
    mean, rstd = (each[..., 0, 0] for each in statistics(d, grouped(x, groups, format), (2, 3)))
    required = {f"{name}_is_require": not d.chance(0.1) for name in _OUTPUTS}
    dy = d.floats(x.shape, x.dtype)
    return Case(dy, mean, rstd, x, gamma, num_groups=groups, format=format, **required)


def allowances(*inputs: Array, num_groups: int, format: str) -> dict[str, Allowance]:
    sizes = reference(*inputs, num_groups=num_groups, format=format, bound=True)
    return dict(zip(_OUTPUTS, map(Cancellation, sizes), strict=True))

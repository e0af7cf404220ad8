import numpy as np

from ascops import Array
from ascops_norm.batch_norm_v3.reference import batch_axes
from ascops_norm.layer_norm_grad_v3.reference import gradients


def reference(
    dy: Array,
    x: Array,
    weight: Array,
    *statistics: Array,
    is_training: bool,
    epsilon: float,
    format: str,
    bound: bool = False,
) -> tuple[Array, ...]:
    axes = batch_axes(x, format)
    mean, rstd = statistics[2:]
    if not is_training:
        mean, rstd = statistics[0], 1 / np.sqrt(statistics[1].astype(np.float64) + epsilon)
    rstd, mean, weight = (np.expand_dims(v.astype(np.float64), axes) for v in (rstd, mean, weight))
    dx, dweight, dbias = gradients((dy, x, rstd, mean, weight), axes, axes, bound)
    return dx if is_training else dy.astype(np.float64) * weight * rstd, dweight, dbias

from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.batch_norm_v3.reference import batch_axes
from ascops_norm.layer_norm_v4.cases import bounds, elements, epsilon

_SPATIAL_AXES = {"ND": None, "NCHW": 2, "NCDHW": 3, "NHWC": 2, "NDHWC": 3}


def images(d: Draw, channels: int, positions: int) -> tuple[Shape, str]:
    """A shape, with that many positions in all its images, and its format."""
    format = d.choice(tuple(_SPATIAL_AXES))
    batch, *spatial = d.shape(positions, 1 + (_SPATIAL_AXES[format] or d.integer(0, 6)))
    last = format.endswith("C")
    return (batch, *spatial, channels) if last else (batch, channels, *spatial), format


def draw(d: Draw) -> Case:
    channels = d.size(d.choice((5, 300, d.budget)), least=0)
    shape, format = images(d, channels, d.size(max(3, d.budget // max(channels, 1)), least=0))
    x = elements(d, shape, d.dtype(), -1 if format.endswith("C") else 1)
    weight, bias = d.floats((2, channels), d.dtype())
    dtype = d.dtype()
    running = d.optional([d.floats(channels, dtype), d.floats(channels, dtype, 0, 4)]) or []
    momentum = d.choice((0.1, 1.0, 0.5))
    return Case(x, weight, bias, *running, epsilon=epsilon(d), momentum=momentum, format=format)


def allowances(
    x: Array, weight: Array, bias: Array, *running: Any, epsilon: float, format: str
) -> dict[str, Allowance]:
    axes = batch_axes(x, format)
    y, mean, rstd = bounds(x, axes, epsilon, *(np.expand_dims(v, axes) for v in (weight, bias)))
    sizes = {"y": y, "save_mean": mean.ravel(), "save_rstd": rstd.ravel()}
    if running[0] is not None:
        sizes["running_mean"] = mean.ravel() + np.abs(running[0].astype(np.float64))
    return {name: Cancellation(size) for name, size in sizes.items()}

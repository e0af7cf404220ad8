from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_norm.layer_norm_v4.reference import standardised


def batch_axes(x: Array, format: str) -> Shape:
    """All but that of the channels."""
    return tuple(range(x.ndim - 1)) if format.endswith("C") else (0, *range(2, x.ndim))


def reference(
    x: Array,
    weight: Array,
    bias: Array,
    *running: Any,
    epsilon: float,
    momentum: float,
    format: str,
) -> tuple[Array, ...]:
    axes, count = batch_axes(x, format), x.size // max(weight.size, 1)
    h, mean, rstd, variance = standardised(x, axes, epsilon)
    weight, bias = (np.expand_dims(each.astype(np.float64), axes) for each in (weight, bias))
    if running[0] is not None and count:
        batch = (mean.ravel(), variance.ravel() * count / max(count - 1, 1))
        running = tuple(
            momentum * new + (0 if momentum == 1 else (1 - momentum) * old.astype(np.float64))
            for old, new in zip(running, batch, strict=True)
        )
    return h * weight + bias, *running, mean.ravel(), rstd.ravel()

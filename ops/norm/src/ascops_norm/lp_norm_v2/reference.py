from typing import Any

import numpy as np

from ascops import Array, Shape


def reference(x: Array, *, p: float, axes: Shape, keepdim: bool, epsilon: float) -> tuple[Array]:
    sizes = np.abs(x.astype(np.float64))
    over: dict[str, Any] = {"axis": axes or None, "keepdims": keepdim}
    if p == 0:
        y = np.sum(sizes != 0, **over)
    elif np.isinf(p):
        y = (np.max if p > 0 else np.min)(sizes, **over)
    else:
        y = np.sum(sizes**p, **over) ** (1 / p)
    return (np.maximum(y, epsilon),)

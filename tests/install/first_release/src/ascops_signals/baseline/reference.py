import numpy as np

from ascops import Array


def reference(x: Array, *, alpha: float) -> tuple[Array]:
    """The formula in float64. It shares nothing with the kernel or the tiling."""
    x = x.astype(np.float64)
    return (alpha * x,)

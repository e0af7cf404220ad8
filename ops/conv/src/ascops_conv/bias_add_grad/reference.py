import numpy as np

from ascops import Array


def reference(x: Array, *, data_format: str) -> tuple[Array]:
    channel = x.ndim - (3 if data_format == "NCHW" else 1)
    return (x.astype(np.float64).sum(tuple(axis for axis in range(x.ndim) if axis != channel)),)

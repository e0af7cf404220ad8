import numpy as np

from ascops import Array


def reference(x: Array) -> tuple[Array]:
    return (x.astype(np.float64),)

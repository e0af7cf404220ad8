import numpy as np

from ascops import Array


def reference(x: Array, total_norm: Array, *, max_norm: float) -> tuple[Array]:
    norm = np.float64(total_norm.item()) + 1e-6
    return (x.astype(np.float64) * (1 if max_norm >= norm else max_norm / norm),)

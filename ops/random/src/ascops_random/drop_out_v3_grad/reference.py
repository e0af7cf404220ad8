import numpy as np

from ascops import Array


def reference(grad_y: Array, mask: Array, scale: Array) -> tuple[Array]:
    kept = np.unpackbits(mask, count=grad_y.size, bitorder="little").reshape(grad_y.shape)
    return (grad_y.astype(np.float64) * np.where(kept, scale.item(), 0.0),)

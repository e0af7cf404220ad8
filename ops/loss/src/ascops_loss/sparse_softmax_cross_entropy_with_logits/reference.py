import numpy as np

from ascops import Array


def reference(features: Array, labels: Array) -> tuple[Array, Array]:
    x = features.astype(np.float64)
    z = x - x.max(axis=-1, keepdims=True)
    log_p = z - np.log(np.exp(z).sum(axis=-1, keepdims=True))
    loss = -np.take_along_axis(log_p, labels[..., None], axis=-1)[..., 0]
    return loss, np.exp(log_p) - (np.arange(x.shape[-1]) == labels[..., None])

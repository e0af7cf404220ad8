import numpy as np

from ascops import Array


def reference(x: Array, *parameters: Array, epsilon: float, format: str) -> tuple[Array]:
    channel = channel_of(x.shape, format)
    padding = channel >= parameters[0].size
    scale, offset, mean, variance = (p.astype(np.float64)[channel * ~padding] for p in parameters)
    y = (x.astype(np.float64) - mean) * scale / np.sqrt(variance + epsilon) + offset
    return (np.where(padding, 0.0, y),)


def channel_of(shape: tuple[int, ...], format: str) -> Array:
    """Each element's channel, in a shape that broadcasts to `shape`."""
    index = np.indices(shape, sparse=True)
    if format == "NC1HWC0":
        return index[1] * shape[4] + index[4]
    return index[-1 if format in ("NHWC", "NDHWC") else 1]

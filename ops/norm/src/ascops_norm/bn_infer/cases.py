import numpy as np

from ascops import Array
from ascops.tiling import ceil_div
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_norm.bn_infer.reference import reference

_SPATIAL_AXES = {"ND": None, "NCHW": 2, "NCDHW": 3, "NHWC": 2, "NDHWC": 3, "NC1HWC0": 2}


def draw(d: Draw) -> Case:
    format = d.choice(tuple(_SPATIAL_AXES))
    channels = d.size(d.choice((300, d.budget)), least=0)
    positions = d.size(max(3, d.budget // max(channels, 1)), least=0)
    batch, *spatial = d.shape(positions, 1 + (_SPATIAL_AXES[format] or d.integer(0, 6)))
    if format == "NC1HWC0":
        c0 = d.choice((16, 8, 32, 5, 1))
        shape = (batch, ceil_div(channels, c0), *spatial, c0)
    else:
        shape = (batch, *spatial, channels) if format.endswith("C") else (batch, channels, *spatial)
    centre = d.choice((0.0, 100.0))  # Far from 0, x - mean must come before the scaling.
    x = d.floats(shape, d.dtype(), centre - 2, centre + 2)
    scale, offset = d.floats(channels, "float32"), d.floats(channels, "float32")
    mean = d.floats(channels, "float32", centre - 2, centre + 2)
    variance = d.floats(channels, "float32", 0, 4, special=(0, -1, np.inf, np.nan))
    epsilon = d.choice((1e-5, 1e-3, 0.0))
    if d.chance(0.2):  # Some factors leave the range of float32.
        for size, spread in ((1e38, 1e-8), (1e-38, 1e12)):
            some = d.rng.random(channels) < 0.2
            scale[some] *= np.float32(size)
            variance[some] *= np.float32(spread)
    return Case(x, scale, offset, mean, variance, epsilon=epsilon, format=format)


def allowances(
    x: Array, scale: Array, offset: Array, *statistics: Array, epsilon: float, format: str
) -> dict[str, Allowance]:
    """Only the sum with offset loses bits: x - mean is rounded once."""

    def term(scale: Array, offset: Array) -> Array:
        return np.abs(reference(x, scale, offset, *statistics, epsilon=epsilon, format=format)[0])

    zeros = np.zeros_like(scale)
    return {"y": Cancellation(term(scale, zeros) + term(zeros, offset))}

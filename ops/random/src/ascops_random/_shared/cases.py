"""The shapes, keys and counters of the samplers' generated cases."""

import numpy as np

from ascops import Array
from ascops_devkit.testing import Draw


def draw_state(d: Draw) -> tuple[Array, Array, Array]:
    size = 1 if d.chance(0.02) else d.size(least=0, edges=(4, 1024))
    shape = () if size == 1 and d.chance() else d.shape(size)
    key, low, high = d.integers(3, np.uint64, 0, 2**64 - 1).tolist()
    # Often the counter carries out of its first, second or fourth word within the output.
    if bits := d.choice((0, 32, 64)):
        low = (low | (1 << bits) - 1) - d.integer(0, size // 4)
        high = d.choice((high, 2**32 - 1, 2**64 - 1))
    return (
        np.array(shape, d.choice(("int64", "int32"))),
        np.array([key], np.uint64),
        np.array([low, high], np.uint64),
    )


def draw_seed(d: Draw) -> tuple[Array, Array]:
    seed, offset = d.integers((2, 1), np.int64, -(2**63), 2**63 - 1)
    return seed, offset

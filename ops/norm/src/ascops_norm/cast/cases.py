import numpy as np

from ascops_devkit.testing import Case, Draw

EXACT = ("y",)

# Either side of overflow and underflow in each 16-bit type, and ties that go down and up.
_EDGES = (65519, 65520, 3.39e38, 3.4e38, 2**-24, 2**-25, 3 * 2**-25, 2**-133, 2**-134, 2**-149)
_TIES = (1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-8, 1 + 3 * 2**-8)
_SPECIAL = np.outer((1, -1), (0, np.inf, np.nan, *_EDGES, *_TIES))


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    shape = () if d.chance(0.02) else d.shape(d.size(least=0))
    x = d.floats(shape, dtype, special=_SPECIAL)
    if d.chance(0.3):  # Every bit pattern.
        bits = d.integers(shape, f"u{dtype.itemsize}", 0, 256**dtype.itemsize - 1)
        x = bits.view(dtype)
    return Case(x, dst_type=d.dtype())

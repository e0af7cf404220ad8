import numpy as np

from ascops import FLOATS
from ascops_devkit.testing import Case, Draw
from ascops_random.drop_out_v3.reference import uniforms


def draw(d: Draw) -> Case:
    # A tile of the mask serves 32 times as many elements.
    size = d.size(least=0, edges=(32, 128, 32 * 64))
    x = d.floats(() if size == 1 and d.chance() else d.shape(size), d.dtype())
    rate = d.choice((0.5, 0.1, d.rng.random(), 0.0, -0.0, 1.0, 0.9999, 5e-5, 1e-40))
    seeds = np.iinfo(d.choice(("int64", "int32")))
    seed = d.integers(1, seeds.dtype, seeds.min, seeds.max)
    offset = np.array([0, d.choice((0, 4, -1, 2**40 + 1))], np.int64)
    p = np.array(rate, d.choice((*FLOATS, np.dtype("float64"))))
    if size and d.chance(0.3):  # The mask's last bit is then decided by its uniform's last.
        p = np.array(uniforms(size, seed, offset)[-1] - d.choice((0, 2**-32)))
    return Case(x, None, p, seed, offset)

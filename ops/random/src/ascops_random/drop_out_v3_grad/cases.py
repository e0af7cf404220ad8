import numpy as np

from ascops_devkit.testing import Case, Draw
from ascops_random.drop_out_v3_grad.definition import mask_shape


def draw(d: Draw) -> Case:
    shape = () if d.chance(0.02) else d.shape(d.size(least=0, edges=(128,)))
    mask = d.integers(mask_shape(shape), np.uint8, 0, 255)
    scale = np.array(d.choice((2.0, 1 / 0.9, 0.0, -3.0, 6e4)), np.float32)
    return Case(d.floats(shape, d.dtype()), mask, scale)

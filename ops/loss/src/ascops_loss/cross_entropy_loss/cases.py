import numpy as np

from ascops_devkit.testing import Case, Draw
from ascops_loss.fused_cross_entropy.cases import draw_problem


def draw(d: Draw) -> Case:
    x, target, weight, attrs = draw_problem(d)
    wide = None if weight is None else weight.astype(np.float32)
    return Case(x.reshape(-1, x.shape[-1]), target.reshape(-1), wide, **attrs)

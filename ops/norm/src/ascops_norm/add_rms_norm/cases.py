from ascops_devkit.testing import Case, Draw
from ascops_norm.rms_norm.cases import draw as draw_rms_norm


def draw(d: Draw) -> Case:
    single = draw_rms_norm(d)
    x1, gamma = single.inputs
    x2 = d.floats(x1.shape, x1.dtype)
    return Case(x1, x2, gamma, **single.attrs)

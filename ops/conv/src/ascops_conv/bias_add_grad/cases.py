import numpy as np

from ascops import Array
from ascops_conv.bias_add_grad.reference import reference
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw


def draw(d: Draw) -> Case:
    data_format, inner = d.choice((("NHWC", 0), ("NCHW", 2)))
    channels = d.size(d.choice((300, d.budget)), least=0)
    positions = d.size(max(3, d.budget // max(channels, 1)), least=0)
    outer = d.choice((1, 3, 0))
    others = d.shape(positions, outer + inner) if outer + inner else ()
    shape = (*others[:outer], channels, *others[outer:])
    return Case(d.floats(shape, d.dtype()), data_format=data_format)


def allowances(x: Array, *, data_format: str) -> dict[str, Allowance]:
    return {"y": Cancellation(reference(np.abs(x), data_format=data_format)[0])}

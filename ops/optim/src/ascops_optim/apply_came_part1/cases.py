from ascops_devkit.testing import Case, Draw
from ascops_optim._shared.cases import matrix, scalar


def draw(d: Draw) -> Case:
    batches = d.size(200, least=0) if d.chance() else 1
    leading = () if batches == 1 and d.chance(0.8) else d.shape(batches, most_rank=6)
    shape = leading + matrix(d, max(2 * d.budget // max(batches, 1), 1))
    scale = d.choice((2.0, 1e-3, 1e3))  # Squares that float16 cannot hold.
    return Case(d.floats(shape, d.dtype(), -scale, scale), scalar(d, (1e-30, 0.5, 0.0, 1e-3)))

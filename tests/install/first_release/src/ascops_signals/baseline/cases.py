from ascops_devkit.testing import Case, Draw


def draw(d: Draw) -> Case:
    """One case for `ascops verify`. The kit aims sizes at tile edges, and varies the strides."""
    x = d.floats(d.shape(d.size(least=0)), d.dtype())
    return Case(x, alpha=d.choice((2.0, -0.75, 0.0)))

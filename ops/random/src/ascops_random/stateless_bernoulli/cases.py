from ascops_devkit.testing import Case, Draw
from ascops_random._shared.cases import draw_seed, draw_state
from ascops_random.stateless_bernoulli.definition import DTYPES

EXACT = ("y",)


def draw(d: Draw) -> Case:
    shape = draw_state(d)[0]
    own = d.choice(((), (1,), tuple(shape.tolist())), weights=(1, 1, 2))
    prob = d.floats(own, d.dtype(), 0.0, d.choice((1.0, 0.01)), special=(0.0, -0.0, 1.0, 1e-40))
    return Case(shape, prob, *draw_seed(d), dtype=d.choice(DTYPES))

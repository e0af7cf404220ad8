import math

from ascops import Array
from ascops_devkit.testing import Allowance, Case, Draw, NormalSamples
from ascops_random import normal
from ascops_random._shared.cases import draw_state
from ascops_random._shared.reference import standard_normals


def draw(d: Draw) -> Case:
    shape, key, counter = draw_state(d)
    full = tuple(shape.tolist())

    def operand(scale: float) -> Array:
        # Only the number of elements has to agree with y.
        own = d.choice(((1,), (), (1, 1), full, (math.prod(full),)), weights=(2, 1, 1, 3, 1))
        return d.floats(own, "float32", -scale, scale)

    mean, stdev = operand(d.choice((2.0, 100.0))), operand(d.choice((2.0, 1e-3, 1e3)))
    return Case(shape, key, counter, mean, stdev, dtype=d.dtype())


def allowances(
    shape: Array, key: Array, counter: Array, mean: Array, stdev: Array, *, expected: tuple[Array]
) -> dict[str, Allowance]:
    z = standard_normals(shape, key, counter)
    std = stdev.reshape(z.shape if stdev.size == z.size else ())
    return {"y": NormalSamples(std, rounded=(z * std, z * std, *expected))}


def call(d: Draw) -> None:
    """Only `normal` gives the kernel operands of 16 bits."""
    dtype, size = d.dtype(), d.size(least=2)
    mean, std = (d.floats(size, dtype, low, special=()) for low in (-2.0, 0.0))
    normal(mean, std if d.chance() else 0.5, seed=d.integer(0, 99))

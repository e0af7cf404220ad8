from typing import Any

from ascops import Array
from ascops_devkit.testing import Case, Draw
from ascops_optim._shared.cases import averaged, matrix
from ascops_optim.apply_came_part2.reference import reference


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), matrix(d)
    given = averaged(d, shape, dtype)
    grad = d.floats(shape, dtype)
    return Case(grad, *given["sums"], *given["averages"], given["beta"], *given["shard"])


def expected(*inputs: Any, actual: tuple[Array, ...]) -> tuple[Array, ...]:
    """u follows r and c as they were rounded, and a near tie may round either way."""
    arguments: list[Any] = [*inputs, actual[:2]]
    return reference(*arguments)

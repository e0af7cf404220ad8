from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import averaged, matrix, scalar
from ascops_optim.apply_came_part4.reference import reference


def draw(d: Draw) -> Case:
    dtype, shape = d.dtype(), matrix(d)
    given = averaged(d, shape, dtype)
    param, m = d.floats(shape, dtype), d.floats(shape, dtype)
    scalars = (scalar(d, (0.0, 0.1)), scalar(d, (0.01, 1.0, 0.0)), given["beta"])
    return Case(param, m, *given["averages"], *scalars, *given["sums"], *given["shard"])


def expected(*inputs: Any, actual: tuple[Array, ...]) -> tuple[Array, ...]:
    """param follows r and c as they were rounded, and a near tie may round either way."""
    arguments: list[Any] = [*inputs, actual[1:]]
    return reference(*arguments)


def allowances(param: Array, m: Array, *rest: Any) -> dict[str, Cancellation]:
    return {"param": Cancellation(reference(np.abs(param), -np.abs(m), *rest)[0])}

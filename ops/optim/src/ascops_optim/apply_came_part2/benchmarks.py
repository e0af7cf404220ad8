from typing import Any

import numpy as np

from ascops import Shape
from ascops_devkit.bench import Benchmark, normal, torch_compile
from ascops_optim import came_part1, came_part2
from ascops_optim._shared.benchmarks import MATRIX_SWEEP, cases, roots


def _formula(torch: Any, grad: Any, rows: Any, cols: Any, _: Any, r: Any, c: Any) -> Any:
    u = grad * roots(r, c, rows, cols, 0.999)
    return u, (u * u).sum().reshape(1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    grad, averages = normal(shape, dtype), [np.ones(size, dtype) for size in shape]
    inputs = (grad, *came_part1(grad), *averages)
    return Benchmark(inputs, came_part2, [torch_compile(_formula)], state=averages)


CASES = cases(_benchmark, [(4096, 4096)])
SWEEP = cases(_benchmark, MATRIX_SWEEP)

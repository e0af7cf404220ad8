from typing import Any

from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, normal, torch_compile, torch_eager
from ascops_optim import came_part1
from ascops_optim._shared.benchmarks import MATRIX_SWEEP, cases


def _formula(torch: Any, grad: Any) -> tuple[Any, ...]:
    squares = grad.float() ** 2 + 1e-30  # Our default.
    rows = squares.sum(-1)
    return rows, squares.sum(-2), rows.sum(-1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    peers = [torch_eager(_formula), torch_compile(_formula)]
    return Benchmark((normal(shape, dtype),), came_part1, peers)


CASES = cases(_benchmark, [(4096, 4096)])
SWEEP = cases(_benchmark, [*MATRIX_SWEEP, (64, 128, 128)]) | cases(
    _benchmark, [(4096, 4096)], FLOATS[1:]
)

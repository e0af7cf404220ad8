from typing import Any

from ascops import Shape
from ascops_devkit.bench import (
    MATRICES,
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_compile,
    torch_eager,
)
from ascops_optim import came_part1
from ascops_optim._shared.benchmarks import CONVOLUTION, FLOAT32_ONLY


def _formula(torch: Any, grad: Any) -> tuple[Any, ...]:
    squares = grad.float() ** 2 + 1e-30  # Our default.
    rows = squares.sum(-1)
    return rows, squares.sum(-2), rows.sum(-1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    peers = [torch_eager(_formula), torch_compile(_formula)]
    return Benchmark((normal(shape, dtype),), came_part1, peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((4096 * times, 4096), "float32")


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOAT32_ONLY)
SWEEP = cases(_benchmark, [*MATRICES, (64, 128, 128), CONVOLUTION])
SWEEP |= small_calls(_benchmark, (None, 32))

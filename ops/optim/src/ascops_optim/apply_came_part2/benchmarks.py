from typing import Any

from ascops import Shape
from ascops_devkit.bench import MATRICES, Benchmark, cases, normal, small_calls, torch_compile
from ascops_optim import came_part1, came_part2
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, roots


def _formula(torch: Any, grad: Any, rows: Any, cols: Any, _: Any, r: Any, c: Any) -> Any:
    u = grad * roots(r, c, rows, cols, 0.999)
    return u, (u * u).sum().reshape(1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    grad = normal(shape, dtype)
    rows, cols, total = came_part1(grad)
    # They start where they settle: torch.compile does not round them before it uses them.
    averages = [(means + 0.01).astype(dtype) for means in (rows / cols.size, cols / rows.size)]
    inputs = (grad, rows, cols, total, *averages)
    return Benchmark(inputs, came_part2, [torch_compile(_formula)], state=averages, allocates=True)


def scaled(times: int) -> Benchmark:
    return _benchmark((3072 * times, 4096), "float32")


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOAT32_ONLY)
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 32))

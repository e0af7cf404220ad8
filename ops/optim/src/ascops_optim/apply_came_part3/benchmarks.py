from typing import Any

from ascops import Shape
from ascops_devkit.bench import MATRICES, Benchmark, cases, normal, small_calls, torch_compile
from ascops_optim import came_part1, came_part3
from ascops_optim._shared.benchmarks import FLOAT32_ONLY


def _formula(torch: Any, u: Any, sum_square_u: Any, m: Any) -> tuple[Any, ...]:
    v = u / (sum_square_u / u.numel()).clamp(min=1)
    moved = m.float().lerp(v, 0.1)  # With our defaults.
    m.copy_(moved)
    squares = (v - moved) ** 2 + 1e-16
    rows = squares.sum(1)
    return rows, squares.sum(0), rows.sum().reshape(1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    u, m = 2 * normal(shape), normal(shape, dtype, seed=1)
    inputs, peers = (u, came_part1(u)[2], m), [torch_compile(_formula)]
    return Benchmark(inputs, came_part3, peers, state=[m], bytes_moved=u.nbytes + 2 * m.nbytes)


def scaled(times: int) -> Benchmark:
    return _benchmark((2048 * times, 4096), "float32")


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOAT32_ONLY)
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 32))

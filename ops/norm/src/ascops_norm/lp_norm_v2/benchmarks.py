from functools import partial
from typing import Any

from ascops import FLOATS, Shape
from ascops_devkit.bench import (
    MATRICES,
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_compile,
    torch_eager,
)
from ascops_norm import lp_norm


def _torch(torch: Any, x: Any) -> Any:
    return torch.linalg.vector_norm(x, dim=-1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark((normal(shape, dtype),), partial(lp_norm, axes=(-1,)), peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((4096 * times, 4096), FLOATS[0])


CASES = cases(_benchmark, [(4096, 4096), (1, 1 << 20)], FLOATS[::2])
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96))

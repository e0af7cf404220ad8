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
from ascops_norm import lp_norm_grad


def _torch(torch: Any, dy: Any, x: Any) -> Any:
    norm = torch.linalg.vector_norm(x, dim=-1, dtype=torch.float32)
    return (x * (dy / norm)[:, None]).to(x.dtype)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    inputs, peers = (
        (normal(shape[0]), normal(shape, dtype)),
        [torch_eager(_torch), torch_compile(_torch)],
    )
    return Benchmark(inputs, partial(lp_norm_grad, axes=(-1,)), peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((4096 * times, 4096), FLOATS[0])


CASES = cases(_benchmark, [(4096, 4096)], FLOATS[:1])
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96))

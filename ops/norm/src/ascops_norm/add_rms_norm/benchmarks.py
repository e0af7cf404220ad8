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
from ascops_norm._functions.rms_norm import ADD_RMS_NORM


def _torch(torch: Any, x1: Any, x2: Any, gamma: Any) -> Any:
    x = x1.float() + x2.float()
    rstd = torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)
    return (x * rstd * gamma).to(x1.dtype), rstd, x.to(x1.dtype)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    inputs = (*normal((2, *shape), dtype), normal(shape[1], dtype, seed=1))
    return Benchmark(inputs, ADD_RMS_NORM, [torch_eager(_torch), torch_compile(_torch)])


def scaled(times: int) -> Benchmark:
    return _benchmark((2048 * times, 4096), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOATS[::2])
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96))

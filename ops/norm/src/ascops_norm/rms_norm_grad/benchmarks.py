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
from ascops_norm._functions.rms_norm import RMS_NORM, RMS_NORM_GRAD


def _torch(torch: Any, dy: Any, x: Any, rstd: Any, gamma: Any) -> Any:
    h, g = x * rstd, dy.float() * gamma
    dx = rstd * (g - h * (g * h).mean(-1, keepdim=True))
    return dx.to(x.dtype), (dy * h).sum(0)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    (dy, x), gamma = normal((2, *shape), dtype), normal(shape[1], dtype, seed=1)
    inputs = (dy, x, RMS_NORM(x, gamma)[1], gamma)
    return Benchmark(inputs, RMS_NORM_GRAD, [torch_eager(_torch), torch_compile(_torch)])


def scaled(times: int) -> Benchmark:
    return _benchmark((2048 * times, 4096), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOATS[::2])
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96))

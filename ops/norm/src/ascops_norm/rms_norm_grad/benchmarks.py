from functools import partial
from typing import Any

from ascops import FLOATS
from ascops_devkit.bench import Benchmark, normal, torch_compile, torch_eager
from ascops_norm._functions import RMS_NORM, RMS_NORM_GRAD


def _torch(torch: Any, dy: Any, x: Any, rstd: Any, gamma: Any) -> Any:
    h, g = x * rstd, dy.float() * gamma
    dx = rstd * (g - h * (g * h).mean(-1, keepdim=True))
    return dx.to(x.dtype), (dy * h).sum(0)


def _benchmark(rows: int, cols: int, dtype: Any) -> Benchmark:
    (dy, x), gamma = normal((2, rows, cols), dtype), normal(cols, dtype, seed=1)
    inputs = (dy, x, RMS_NORM(x, gamma)[1], gamma)
    return Benchmark(inputs, RMS_NORM_GRAD, [torch_eager(_torch), torch_compile(_torch)])


CASES = {f"4096x4096 {dtype}": partial(_benchmark, 4096, 4096, dtype) for dtype in FLOATS[::2]}

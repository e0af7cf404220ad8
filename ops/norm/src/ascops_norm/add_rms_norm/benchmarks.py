from functools import partial
from typing import Any

from ascops import FLOATS
from ascops_devkit.bench import Benchmark, normal, torch_compile, torch_eager
from ascops_norm._functions import ADD_RMS_NORM


def _torch(torch: Any, x1: Any, x2: Any, gamma: Any) -> Any:
    x = x1.float() + x2.float()
    rstd = torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)
    return (x * rstd * gamma).to(x1.dtype), rstd, x.to(x1.dtype)


def _benchmark(rows: int, cols: int, dtype: Any) -> Benchmark:
    inputs = (*normal((2, rows, cols), dtype), normal(cols, dtype, seed=1))
    return Benchmark(inputs, ADD_RMS_NORM, [torch_eager(_torch), torch_compile(_torch)])


CASES = {f"4096x4096 {dtype}": partial(_benchmark, 4096, 4096, dtype) for dtype in FLOATS[::2]}

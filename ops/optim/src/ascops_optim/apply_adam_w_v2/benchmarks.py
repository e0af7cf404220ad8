from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, normal, small_calls
from ascops_optim import adamw_step
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, optimizer


def _ours(var: Array, grad: Array, m: Array, v: Array) -> Array:
    adamw_step(var, grad, m, v, step=1)
    return var


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    var, grad = normal(shape, dtype), normal(shape, dtype, seed=1)
    m, v = np.zeros(shape, dtype), np.zeros(shape, dtype)
    peer = optimizer("torch fused", lambda torch, params: torch.optim.AdamW(params, fused=True))
    return Benchmark(
        (var, grad, m, v), _ours, [peer], state=[var, m, v], bytes_moved=7 * var.nbytes
    )


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 4_500_000,), "float32")


STREAMING = True
CASES = cases(_benchmark, [(1 << 24,)], FLOAT32_ONLY)
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 32))

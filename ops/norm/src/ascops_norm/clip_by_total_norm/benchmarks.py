from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, normal, small_calls, torch_eager
from ascops_norm import clip_by_total_norm

_MAX_NORM = 0.999  # So that repeated calls leave no subnormal numbers.


def _torch(torch: Any, x: Any, total_norm: Any) -> Any:
    return x.mul_((_MAX_NORM / (total_norm + 1e-6)).clamp(max=1))


def _ours(x: Array, total_norm: Array) -> Array:
    clip_by_total_norm(x, total_norm, _MAX_NORM)
    return x


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    x = normal(shape, dtype)
    return Benchmark((x, np.ones((), np.float32)), _ours, [torch_eager(_torch)], state=[x])


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


CASES = cases(_benchmark, [(1 << 24,)], FLOATS[::2])
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 96))

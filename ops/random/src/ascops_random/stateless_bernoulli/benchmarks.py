import itertools
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, small_calls, torch_eager
from ascops_random import bernoulli
from ascops_random._shared.benchmarks import same_moments


def _torch(torch: Any, p: Any, out: Any = None) -> Any:
    return torch.bernoulli(p, out=out)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    offsets = itertools.count()

    def ours(p: Array, out: Array | None = None) -> Array:
        return bernoulli(p, seed=42, offset=next(offsets), out=out)

    return Benchmark((np.full(shape, 0.3, dtype),), ours, [torch_eager(_torch)], agree=same_moments)


def _layer(f: Any, p: Any) -> Any:
    return f.bernoulli(p)


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


CASES = cases(_benchmark, [(1 << 24,)], FLOATS[:1])
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 96), _layer)

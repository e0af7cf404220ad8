import itertools
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, small_calls, torch_eager
from ascops_random import uniform
from ascops_random._shared.benchmarks import same_moments


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    name, offsets = str(dtype), itertools.count()

    def ours(out: Array | None = None) -> Array:
        return uniform(size=shape, seed=42, offset=next(offsets), dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        return torch.rand(shape, dtype=getattr(torch, name), out=out)

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def _like(shape: Shape, dtype: Any) -> Benchmark:
    def ours(x: Array) -> Array:
        return uniform(size=x.shape, seed=42)

    return Benchmark((np.empty(shape, dtype),), ours, agree=same_moments)


def _layer(f: Any, x: Any) -> Any:
    return f.rand(x.shape)


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


CASES = cases(_benchmark, [(1 << 24,)], FLOATS[::2]) | cases(
    _benchmark, [(2, 128, 768)], FLOATS[:1]
)
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_like, (None, 96), _layer)

import itertools
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, small_calls, torch_compile, torch_eager
from ascops_random import dropout
from ascops_random._shared.benchmarks import same_moments


def _torch(torch: Any, x: Any) -> Any:
    return torch.nn.functional.dropout(x, 0.1)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    offsets = itertools.count()

    def ours(x: Array, out: Array | None = None) -> Array:
        return dropout(x, 0.1, seed=42, offset=next(offsets), out=out)[0]

    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark((np.full(shape, 0.9, dtype),), ours, peers, agree=same_moments)


def _layer(f: Any, x: Any) -> Any:
    return f.dropout(x, 0.1)


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


CASES = cases(_benchmark, [(1 << 24,)], FLOATS[::2]) | cases(
    _benchmark, [(2, 128, 768)], FLOATS[:1]
)
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 96), _layer)

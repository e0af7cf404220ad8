import itertools
from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import MATRICES, Benchmark, cases, normal, small_calls, torch_eager
from ascops_random import multinomial


def _benchmark(shape: Shape, dtype: Any, samples: int = 1, replacement: bool = False) -> Benchmark:
    offsets = itertools.count()

    def ours(x: Array) -> Array:
        return multinomial(x, samples, replacement, seed=42, offset=next(offsets))

    def theirs(torch: Any, x: Any) -> Any:
        return torch.multinomial(x, samples, replacement)

    def agree(a: Array, b: Array) -> bool:
        """One sample says little about a distribution, but it must not have weight 0."""
        return a.shape == b.shape and not (a % 8).any() and not (b % 8).any()

    weights = np.exp(normal(shape)) * (np.arange(shape[-1]) % 8 == 0)
    return Benchmark((weights.astype(dtype),), ours, [torch_eager(theirs)], agree=agree)


def _layer(f: Any, x: Any) -> Any:
    return f.multinomial(x, 1)


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 256, 50257), FLOATS[0])


_many = partial(_benchmark, samples=1 << 18, replacement=True)

CASES = cases(_benchmark, [(8, 50257)], FLOATS[:1]) | cases(_many, [(1000,)], FLOATS[:1], "2^18")
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96), _layer)

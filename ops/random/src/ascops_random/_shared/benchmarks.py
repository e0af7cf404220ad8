"""What the operators' benchmarks share."""

import itertools
from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import Benchmark, torch_eager
from ascops_random import normal


def with_numbers(shape: Shape, dtype: Any, mean: float = 0.0, std: float = 1.0) -> Benchmark:
    name, offsets = str(dtype), itertools.count()  # A program draws a new stream each time.

    def ours(out: Array | None = None) -> Array:
        return normal(mean, std, shape, seed=42, offset=next(offsets), dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        out = torch.empty(shape, dtype=getattr(torch, name)) if out is None else out
        return out.normal_(mean, std)

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def same_moments(ours: Array, theirs: Array) -> bool:
    """How samples from two different streams are compared."""
    a, b = ours.astype(np.float64), theirs.astype(np.float64)
    # Six standard errors of a difference of means, and bfloat16's rounding.
    limit = b.std() * (6 * np.sqrt(2 / b.size) + 2**-8)
    return bool(abs(a.mean() - b.mean()) < limit and abs(a.std() - b.std()) < limit)

import itertools
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, torch_eager
from ascops_random import normal
from ascops_random._stream.benchmarks import same_moments

_HEADLINE: Shape = (4096, 4096)
_SHAPES: list[Shape] = [(1, 1024), (32, 1024), (513, 1027), _HEADLINE]


def _with_numbers(shape: Shape, dtype: Any) -> Benchmark:
    name, offsets = str(dtype), itertools.count()  # A program draws a new stream each time.

    def ours(out: Array | None = None) -> Array:
        return normal(0.3, 1.7, shape, seed=42, offset=next(offsets), dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        out = torch.empty(shape, dtype=getattr(torch, name)) if out is None else out
        return out.normal_(0.3, 1.7)

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def _with_arrays(shape: Shape, dtype: Any, std_axes: int = 2) -> Benchmark:
    offsets = itertools.count()

    def ours(mean: Array, std: Array, out: Array | None = None) -> Array:
        return normal(mean, std, seed=42, offset=next(offsets), out=out)

    def theirs(torch: Any, mean: Any, std: Any, out: Any = None) -> Any:
        return torch.normal(mean, std, out=out)

    inputs = np.full(shape, 0.3, dtype), np.full(shape[-std_axes:], 1.7, dtype)
    return Benchmark(inputs, ours, [torch_eager(theirs)], agree=same_moments)


def _with_a_row(shape: Shape, dtype: Any) -> Benchmark:
    return _with_arrays(shape, dtype, std_axes=1)


def scaled(times: int) -> Benchmark:
    return _with_arrays((2048 * times, 4096), FLOATS[0])


CASES = {
    **cases(_with_numbers, [_HEADLINE], FLOATS[:1], "numbers"),
    **cases(_with_arrays, [_HEADLINE], FLOATS[:1], "arrays"),
}
SWEEP = {
    **cases(_with_numbers, _SHAPES, note="numbers"),
    **cases(_with_arrays, _SHAPES, note="arrays"),
    **cases(_with_a_row, [(65536, 10), _HEADLINE], note="broadcast"),
}

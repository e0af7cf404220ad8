import itertools
from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_eager
from ascops_random import normal
from ascops_random._shared.benchmarks import same_moments, with_numbers

_HEADLINE: Shape = (4096, 4096)
_SHAPES: list[Shape] = [(1, 1024), (32, 1024), (513, 1027), _HEADLINE]
_with_numbers = partial(with_numbers, mean=0.3, std=1.7)


def _with_arrays(shape: Shape, dtype: Any, std_axes: int = 2) -> Benchmark:
    offsets = itertools.count()

    def ours(mean: Array, std: Array, out: Array | None = None) -> Array:
        return normal(mean, std, seed=42, offset=next(offsets), out=out)

    def theirs(torch: Any, mean: Any, std: Any, out: Any = None) -> Any:
        return torch.normal(mean, std, out=out)

    inputs = np.full(shape, 0.3, dtype), np.full(shape[-std_axes:], 1.7, dtype)
    return Benchmark(inputs, ours, [torch_eager(theirs)], agree=same_moments)


def _layer(f: Any, mean: Any, std: Any) -> Any:
    return f.normal(mean, std)


def scaled(times: int) -> Benchmark:
    return _with_arrays((2048 * times, 4096), FLOATS[0])


CASES = {
    **cases(_with_numbers, [_HEADLINE], FLOATS[:1], "numbers"),
    **cases(_with_arrays, [_HEADLINE], FLOATS[:1], "arrays"),
}
SWEEP = {
    **cases(_with_numbers, _SHAPES, note="numbers"),
    **cases(_with_arrays, _SHAPES, note="arrays"),
    **cases(partial(_with_arrays, std_axes=1), [(65536, 10), _HEADLINE], note="broadcast"),
}
SWEEP |= small_calls(_with_arrays, (None, 96), _layer)

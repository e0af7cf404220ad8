from functools import partial
from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import Benchmark, torch_eager
from ascops_random import normal
from ascops_random._stream.benchmarks import same_moments

_SHAPE = (4096, 4096)


def _with_numbers(dtype: str) -> Benchmark:
    def ours(out: Array | None = None) -> Array:
        return normal(0.3, 1.7, _SHAPE, seed=42, dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        out = torch.empty(_SHAPE, dtype=getattr(torch, dtype)) if out is None else out
        return out.normal_(0.3, 1.7)

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def _with_arrays(std_shape: Shape, dtype: str) -> Benchmark:
    def ours(mean: Array, std: Array, out: Array | None = None) -> Array:
        return normal(mean, std, seed=42, out=out)

    def theirs(torch: Any, mean: Any, std: Any, out: Any = None) -> Any:
        return torch.normal(mean, std, out=out)

    inputs = np.full(_SHAPE, 0.3, dtype), np.full(std_shape, 1.7, dtype)
    return Benchmark(inputs, ours, [torch_eager(theirs)], agree=same_moments)


CASES = {
    "4096x4096 float32 numbers": partial(_with_numbers, "float32"),
    "4096x4096 float32 arrays": partial(_with_arrays, _SHAPE, "float32"),
}
SWEEP = {
    "4096x4096 float32 broadcast": partial(_with_arrays, _SHAPE[1:], "float32"),
    "4096x4096 bfloat16 numbers": partial(_with_numbers, "bfloat16"),
    "4096x4096 bfloat16 arrays": partial(_with_arrays, _SHAPE, "bfloat16"),
    "4096x4096 float16 arrays": partial(_with_arrays, _SHAPE, "float16"),
}

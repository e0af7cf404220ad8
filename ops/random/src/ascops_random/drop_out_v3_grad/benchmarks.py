from typing import Any

import numpy as np

from ascops import FLOATS, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, normal, small_calls, torch_eager
from ascops_random import dropout, dropout_grad


def _torch(torch: Any, dy: Any, factors: Any, out: Any = None) -> Any:
    """What autograd does, with the factors that PyTorch's dropout keeps on a CPU."""
    return torch.mul(dy, factors, out=out)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    dy, (factors, mask) = normal(shape, dtype), dropout(np.ones(shape, dtype), seed=42)
    return Benchmark((dy, mask), dropout_grad, [torch_eager(_torch, inputs=(dy, factors))])


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(1 << 24,)], FLOATS[::2])
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 96))

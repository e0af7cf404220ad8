from typing import Any

import numpy as np

from ascops import FLOATS, Shape
from ascops_devkit.bench import (
    MATRICES,
    Benchmark,
    cases,
    normal,
    torch_compile,
    torch_eager,
)
from ascops_norm import (
    layer_norm_grad,
)
from ascops_norm._functions.layer_norm import LAYER_NORM


def _torch(torch: Any, dy: Any, x: Any, rstd: Any, mean: Any, gamma: Any) -> Any:
    backward = torch.ops.aten.native_layer_norm_backward
    return backward(dy, x, gamma.shape, mean, rstd, gamma, gamma, [True] * 3)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    (dy, x), gamma = normal((2, *shape), dtype), normal(shape[1], seed=1)
    _, mean, rstd = LAYER_NORM(x, np.array(gamma.shape))
    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark((dy, x, rstd, mean, gamma), layer_norm_grad, peers)


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOATS[::2])
SWEEP = cases(_benchmark, MATRICES)

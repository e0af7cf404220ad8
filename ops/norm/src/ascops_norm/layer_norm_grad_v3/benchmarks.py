from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    MATRICES,
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_autograd,
    torch_compile,
    torch_eager,
)
from ascops_norm import layer_norm_grad
from ascops_norm._functions.layer_norm import LAYER_NORM


def _torch(torch: Any, dy: Any, x: Any, rstd: Any, mean: Any, gamma: Any) -> Any:
    backward = torch.ops.aten.native_layer_norm_backward
    return backward(dy, x, gamma.shape, mean, rstd, gamma, gamma, [True] * 3)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    (dy, x), gamma = normal((2, *shape), dtype), normal(shape[1], seed=1)
    _, mean, rstd = LAYER_NORM(x, np.array(gamma.shape))
    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark((dy, x, rstd, mean, gamma), layer_norm_grad, peers)


def _with_forward(shape: Shape, dtype: Any) -> Benchmark:
    row = np.array(shape[1:])

    def ours(dy: Array, x: Array, gamma: Array, beta: Array) -> tuple[Array, ...]:
        y, mean, rstd = LAYER_NORM(x, row, gamma, beta)
        return y, *layer_norm_grad(dy, x, rstd, mean, gamma)

    def norm(torch: Any, x: Any, gamma: Any, beta: Any) -> Any:
        return torch.nn.functional.layer_norm(x, shape[1:], gamma, beta)

    inputs = (*normal((2, *shape), dtype), *normal((2, shape[1]), dtype, seed=1))
    peers = [torch_autograd(norm, leaves=3, takes_dy=True, compiled=each) for each in (False, True)]
    return Benchmark(inputs, ours, peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((2048 * times, 4096), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)], FLOATS[::2])
CASES |= cases(_with_forward, [(4096, 4096)], FLOATS[:1], "with forward")
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96))

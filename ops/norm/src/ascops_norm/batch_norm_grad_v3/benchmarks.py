from functools import partial
from typing import Any

from ascops import Array, Shape
from ascops_devkit.bench import Benchmark, normal, small_calls
from ascops_norm import batch_norm, batch_norm_grad
from ascops_norm.batch_norm_v3.benchmarks import (
    against_torch,
    images,
    in_both_layouts,
    with_gradients,
)


def _torch(torch: Any, dy: Any, x: Any, weight: Any, mean: Any, rstd: Any) -> Any:
    backward = torch.ops.aten.native_batch_norm_backward
    return backward(dy, x, weight, None, None, mean, rstd, True, 1e-5, [True] * 3)


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    (dy, x), weight = (images(format, nchw, dtype, seed) for seed in (1, 2)), normal(nchw[1])
    _, mean, rstd = batch_norm(x, weight, weight, format=format)
    return against_torch(batch_norm_grad, _torch, format, dy, x, weight, mean, rstd)


def _both(dy: Array, x: Array, weight: Array, bias: Array, format: str) -> tuple[Array, ...]:
    y, mean, rstd = batch_norm(x, weight, bias, format=format)
    return y, *batch_norm_grad(dy, x, weight, mean, rstd, format=format)


def _norm(torch: Any, x: Any, weight: Any, bias: Any) -> Any:
    return torch.nn.functional.batch_norm(x, None, None, weight, bias, training=True)


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (48 * times, 64, 56, 56), "float32")


STREAMING = True
CASES, SWEEP = in_both_layouts(_benchmark), in_both_layouts(_benchmark, sweep=True)
CASES |= in_both_layouts(partial(with_gradients, _both, _norm), note=" with forward")
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None))

from functools import partial
from typing import Any

from ascops import Array, Shape
from ascops_devkit.bench import Benchmark, normal, small_calls
from ascops_norm import group_norm_grad
from ascops_norm._functions.group_norm import GROUP_NORM
from ascops_norm.batch_norm_v3.benchmarks import (
    against_torch,
    images,
    in_both_layouts,
    with_gradients,
)


def _torch(torch: Any, dy: Any, mean: Any, rstd: Any, x: Any, gamma: Any) -> Any:
    sizes = (*x.shape[:2], x.shape[2] * x.shape[3], 32)
    return torch.ops.aten.native_group_norm_backward(dy, x, mean, rstd, gamma, *sizes, [True] * 3)


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    (dy, x), gamma = (images(format, nchw, dtype, seed) for seed in (1, 2)), normal(nchw[1])
    _, mean, rstd = GROUP_NORM(x, gamma, gamma, num_groups=32, format=format)
    ours = partial(group_norm_grad, num_groups=32)
    return against_torch(ours, _torch, format, dy, mean, rstd, x, gamma)


def _both(dy: Array, x: Array, gamma: Array, beta: Array, format: str) -> tuple[Array, ...]:
    y, mean, rstd = GROUP_NORM(x, gamma, beta, num_groups=32, format=format)
    return y, *group_norm_grad(dy, mean, rstd, x, gamma, 32, format=format)


def _norm(torch: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return torch.nn.functional.group_norm(x, 32, gamma, beta)


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (48 * times, 64, 56, 56), "float32")


STREAMING = True
CASES, SWEEP = in_both_layouts(_benchmark), in_both_layouts(_benchmark, sweep=True)
CASES |= in_both_layouts(partial(with_gradients, _both, _norm), note=" with forward")
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None))

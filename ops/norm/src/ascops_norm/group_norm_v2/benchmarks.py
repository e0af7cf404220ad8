from functools import partial
from typing import Any

from ascops import Shape
from ascops_devkit.bench import Benchmark, normal, small_calls
from ascops_norm import group_norm
from ascops_norm.batch_norm_v3.benchmarks import against_torch, images, in_both_layouts


def _torch(torch: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return torch.nn.functional.group_norm(x, 32, gamma, beta)


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    inputs = (images(format, nchw, dtype), *normal((2, nchw[1]), seed=1))
    return against_torch(partial(group_norm, num_groups=32), _torch, format, *inputs)


def _layer(f: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return f.group_norm(x, 32, gamma, beta)


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (64 * times, 64, 56, 56), "float32")


STREAMING = True
CASES, SWEEP = in_both_layouts(_benchmark), in_both_layouts(_benchmark, sweep=True)
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None), _layer)

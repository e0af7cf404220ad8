from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, normal, small_calls
from ascops_optim import keras_momentum_step
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, optimizer

_LR, _MOMENTUM = 0.1, 0.9


def _ours(var: Array, grad: Array, accum: Array) -> Array:
    keras_momentum_step(var, grad, accum, lr=_LR, momentum=_MOMENTUM)
    return var


def _sgd(torch: Any, params: list[Any]) -> Any:
    """At a constant rate it takes the same steps, with a buffer that is ours over -lr.

    In 16 bits, PyTorch 2.13's fused kernel leaves all but the tail of a parameter as it was.
    """
    fused = params[0].dtype == torch.float32
    return torch.optim.SGD(params, lr=_LR, momentum=_MOMENTUM, fused=fused)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    var, grad, accum = normal(shape, dtype), normal(shape, dtype, seed=1), np.zeros(shape, dtype)
    peers = [optimizer("torch", _sgd)]
    return Benchmark(
        (var, grad, accum), _ours, peers, state=[var, accum], bytes_moved=5 * var.nbytes
    )


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 6_000_000,), "float32")


STREAMING = True
CASES = cases(_benchmark, [(1 << 24,)], FLOAT32_ONLY)
SWEEP = cases(_benchmark, VECTORS)
SWEEP |= small_calls(_benchmark, (None, 32))

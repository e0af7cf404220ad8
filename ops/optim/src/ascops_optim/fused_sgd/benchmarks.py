from typing import Any

import numpy as np

from ascops import FLOAT32, Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls
from ascops_optim import fused_sgd_step
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, LISTS, layers, optimizer_of_lists


def _benchmark(size: Shape, dtype: Any) -> Benchmark:
    params, grads = layers(size, dtype)
    buffers, count = [np.zeros_like(param) for param in params], len(params)

    def ours(*arrays: Array) -> tuple[Array, ...]:
        lists = (arrays[i : i + count] for i in range(0, 3 * count, count))
        fused_sgd_step(*lists, lr=0.01, momentum=0.9)
        return arrays[:count]

    peers = [optimizer_of_lists("torch", count, "SGD", lr=0.01, momentum=0.9)]
    if dtype == FLOAT32:  # PyTorch 2.13's fused SGD leaves most of a 16-bit parameter unchanged.
        peers += [
            optimizer_of_lists("torch fused", count, "SGD", lr=0.01, momentum=0.9, fused=True)
        ]
    moved = 5 * sum(param.nbytes for param in params)
    state = [*params, *buffers]
    return Benchmark((*params, *grads, *buffers), ours, peers, state=state, bytes_moved=moved)


def scaled(times: int) -> Benchmark:
    return _benchmark((8 * times, 768), "float32")


STREAMING = True
CASES = cases(_benchmark, LISTS[-1:], FLOAT32_ONLY)
SWEEP = cases(_benchmark, LISTS)
SWEEP |= small_calls(_benchmark, (1, None, 32))

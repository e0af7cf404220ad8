from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls
from ascops_optim import fused_adamw_step
from ascops_optim._shared.benchmarks import FLOAT32_ONLY, LISTS, layers, optimizer_of_lists


def _benchmark(size: Shape, dtype: Any) -> Benchmark:
    params, grads = layers(size, dtype)
    ms, vs = ([np.zeros_like(param) for param in params] for _ in range(2))
    count = len(params)

    def ours(*arrays: Array) -> tuple[Array, ...]:
        fused_adamw_step(*(arrays[i : i + count] for i in range(0, 4 * count, count)), steps=1)
        return arrays[:count]

    peers = [
        optimizer_of_lists("torch", count, "AdamW"),
        optimizer_of_lists("torch fused", count, "AdamW", fused=True),
    ]
    moved = 7 * sum(param.nbytes for param in params)
    state = [*params, *ms, *vs]
    return Benchmark((*params, *grads, *ms, *vs), ours, peers, state=state, bytes_moved=moved)


def scaled(times: int) -> Benchmark:
    return _benchmark((8 * times, 768), "float32")


STREAMING = True
CASES = cases(_benchmark, LISTS[-1:], FLOAT32_ONLY)
SWEEP = cases(_benchmark, LISTS)
SWEEP |= small_calls(_benchmark, (1, None, 32))

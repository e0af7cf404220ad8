from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.bench import MATRICES, Benchmark, cases, normal, small_calls, torch_compile
from ascops_optim import came_part1, came_part4, came_state, came_step
from ascops_optim._shared.benchmarks import CONVOLUTION, FLOAT32_ONLY, optimizer, roots

_LR = 0.1


def _part(param: Array, *rest: Array) -> Array:
    came_part4(param, *rest, lr=_LR)
    return param


def _formula(torch: Any, param: Any, m: Any, rows: Any, cols: Any, _: Any, r: Any, c: Any) -> Any:
    return param.sub_(_LR * m * roots(r, c, rows, cols, 0.9999))


def _part_benchmark(shape: Shape, dtype: Any) -> Benchmark:
    param, m = normal(shape, dtype), normal(shape, dtype, seed=1)
    averages = [np.ones(size, dtype) for size in shape]
    return Benchmark(
        (param, m, *came_part1(m), *averages),
        _part,
        [torch_compile(_formula)],
        state=[param, *averages],
        bytes_moved=3 * m.nbytes,
    )


def _came_pytorch(torch: Any, params: list[Any]) -> Any:
    from came_pytorch import CAME

    return CAME(params, lr=_LR)


def _step_benchmark(shape: Shape, dtype: Any) -> Benchmark:
    """All four parts, of which this one ends a step."""
    param, grad = normal(shape, dtype), normal(shape, dtype, seed=1)
    state = came_state(param)

    def step(param: Array, grad: Array, *averages: Array) -> Array:
        came_step(param, grad, dict(zip(state, averages, strict=True)), lr=_LR)
        return param

    peer = optimizer("came-pytorch", _came_pytorch, needs=["came_pytorch"], inputs=(param, grad))
    return Benchmark(
        (param, grad, *state.values()),
        step,
        [peer],
        state=[param, *state.values()],
        bytes_moved=4 * param.nbytes + 5 * state["exp_avg"].nbytes,
        allocates=param.ndim > 1,
    )


def scaled(times: int) -> Benchmark:
    return _part_benchmark((2048 * times, 4096), "float32")


STREAMING = True
CASES = cases(_part_benchmark, [(4096, 4096)], FLOAT32_ONLY) | cases(
    _step_benchmark, [(4096, 4096)], FLOAT32_ONLY, "whole step"
)
SWEEP = cases(_part_benchmark, MATRICES) | cases(
    _step_benchmark, [*MATRICES, CONVOLUTION, (4096,), (1 << 22,)], note="whole step"
)
SWEEP |= small_calls(_part_benchmark, (None, 32))
SWEEP |= small_calls(_step_benchmark, (None, 32), note="whole step")

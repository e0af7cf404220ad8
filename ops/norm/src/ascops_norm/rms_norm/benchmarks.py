from typing import Any

from ascops import FLOATS, Shape
from ascops_devkit.bench import (
    MATRICES,
    Benchmark,
    cases,
    normal,
    onnx_runtime,
    small_calls,
    torch_compile,
    torch_eager,
)
from ascops_norm import rms_norm

_EPSILON = 1e-6  # Our default.


def _torch(torch: Any, x: Any, gamma: Any) -> Any:
    return torch.rms_norm(x, gamma.shape, gamma, _EPSILON)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    peers = [
        torch_eager(_torch),
        torch_compile(_torch),
        onnx_runtime("RMSNormalization", {"epsilon": _EPSILON}, constants=[1]),
    ]
    return Benchmark((normal(shape, dtype), normal(shape[1], dtype, seed=1)), rms_norm, peers)


def _layer(f: Any, x: Any, gamma: Any) -> Any:
    return f.rms_norm(x, (96,), gamma, _EPSILON)


def scaled(times: int) -> Benchmark:
    return _benchmark((4096 * times, 4096), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)]) | cases(_benchmark, [(256, 1024), (1, 4096)], FLOATS[:1])
SWEEP = cases(_benchmark, [*MATRICES, (8192, 128)])
SWEEP |= small_calls(_benchmark, (None, 96), _layer)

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
from ascops_norm import layer_norm


def _torch(torch: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return torch.nn.functional.layer_norm(x, gamma.shape, gamma, beta)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    onnx = onnx_runtime("LayerNormalization", {"epsilon": 1e-5}, constants=[1, 2])
    inputs = (normal(shape, dtype), *normal((2, shape[1]), dtype, seed=1))
    return Benchmark(inputs, layer_norm, [torch_eager(_torch), torch_compile(_torch), onnx])


def _layer(f: Any, x: Any, gamma: Any, beta: Any) -> Any:
    return f.layer_norm(x, (96,), gamma, beta)


def scaled(times: int) -> Benchmark:
    return _benchmark((4096 * times, 4096), FLOATS[0])


STREAMING = True
CASES = cases(_benchmark, [(4096, 4096)]) | cases(_benchmark, [(512, 768)], FLOATS[:1])
SWEEP = cases(_benchmark, MATRICES)
SWEEP |= small_calls(_benchmark, (None, 96), _layer)

from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    Benchmark,
    cases,
    normal,
    onnx_runtime,
    small_calls,
    torch_compile,
    torch_eager,
)
from ascops_norm import bn_infer

_EPSILON = 1e-5


def _torch(torch: Any, x: Any, *parameters: Any, out: Any = None) -> Any:
    if out is None:
        return torch.native_batch_norm(x, *parameters, False, 0.0, _EPSILON)
    return torch.native_batch_norm(x, *parameters, False, 0.0, _EPSILON, out=out)


def _compiled(torch: Any, x: Any, *parameters: Any) -> Any:
    return _torch(torch, x, *parameters)[0]


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    axes = ["NCHW".index(letter) for letter in format]
    x = normal(tuple(nchw[axis] for axis in axes), dtype)
    scale, offset, mean, deviation = normal((4, nchw[1]), seed=1)
    parameters = (scale, offset, mean, deviation**2 + 0.5)

    def ours(x: Array, *parameters: Array, out: Array | None = None) -> Array:
        return bn_infer(x, *parameters, epsilon=_EPSILON, format=format, out=out)

    # PyTorch takes NHWC memory as a view with NCHW's axes. ONNX has only NCHW, so it gets a copy.
    same: dict[str, Any] = {
        "inputs": (x.transpose(np.argsort(axes)), *parameters),
        "result": lambda y, *_: y.transpose(axes),
    }
    peers = [
        torch_eager(_torch, **same),
        torch_compile(_compiled, **same),
        onnx_runtime("BatchNormalization", {"epsilon": _EPSILON}, constants=range(1, 5), **same),
    ]
    return Benchmark((x, *parameters), ours, peers)


def _cases(format: str, shapes: list[Shape], dtypes: Any = FLOATS) -> dict[str, Any]:
    return cases(partial(_benchmark, format), shapes, dtypes, format)


def _layer(f: Any, x: Any, scale: Any, offset: Any, mean: Any, variance: Any) -> Any:
    return f.batch_norm(x, mean, variance, scale, offset)


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (64 * times, 64, 56, 56), FLOATS[0])


_LARGE: Shape = (64, 64, 56, 56)

STREAMING = True
CASES = _cases("NCHW", [_LARGE], FLOATS[:1]) | _cases("NHWC", [_LARGE], FLOATS[:1])
SWEEP = _cases("NCHW", [(1, 16, 8, 8), (8, 512, 7, 7), (2, 3, 513, 1027), _LARGE]) | _cases(
    "NHWC", [(1, 64, 28, 28), (8, 3, 224, 224), (8, 515, 7, 7), _LARGE]
)
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None), _layer)

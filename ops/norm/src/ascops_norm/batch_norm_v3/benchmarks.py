from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_autograd,
    torch_compile,
    torch_eager,
)
from ascops_norm import batch_norm

_LARGE: Shape = (32, 64, 56, 56)


def images(format: str, nchw: Shape, dtype: Any, seed: int = 0) -> Array:
    return normal(tuple(nchw["NCHW".index(letter)] for letter in format), dtype, seed=seed)


def against_torch(ours: Any, function: Any, format: str, *inputs: Array) -> Benchmark:
    same = _as_nchw(format, inputs, images=1)
    peers = [torch_eager(function, **same), torch_compile(function, **same)]
    return Benchmark(inputs, partial(ours, format=format), peers)


def with_gradients(ours: Any, norm: Any, format: str, nchw: Shape, dtype: Any) -> Benchmark:
    dy, x = (images(format, nchw, dtype, seed) for seed in (1, 2))
    inputs = (dy, x, *normal((2, nchw[1]), seed=1))
    options = {"leaves": 3, "takes_dy": True, **_as_nchw(format, inputs, images=2)}
    peers = [torch_autograd(norm, compiled=each, **options) for each in (False, True)]
    return Benchmark(inputs, partial(ours, format=format), peers)


def _as_nchw(format: str, inputs: tuple[Array, ...], images: int) -> dict[str, Any]:
    """PyTorch takes NHWC memory as a view with NCHW's axes. So are its first results."""
    axes = ["NCHW".index(letter) for letter in format]
    return {
        "inputs": [each.transpose(np.argsort(axes)) if each.ndim == 4 else each for each in inputs],
        "result": lambda *r: (*(each.transpose(axes) for each in r[:images]), *r[images:]),
    }


def in_both_layouts(benchmark: Any, sweep: bool = False, note: str = "") -> dict[str, Any]:
    shapes = [(8, 512, 7, 7), (2, 32, 224, 224), _LARGE] if sweep else [_LARGE]
    first, last = (
        cases(partial(benchmark, format), shapes, FLOATS if sweep else FLOATS[:1], format + note)
        for format in ("NCHW", "NHWC")
    )
    return first | last


def _torch(torch: Any, x: Any, weight: Any, bias: Any) -> Any:
    return torch.native_batch_norm(x, weight, bias, None, None, True, 0.1, 1e-5)


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    parameters = normal((2, nchw[1]), seed=1)
    return against_torch(batch_norm, _torch, format, images(format, nchw, dtype), *parameters)


def _layer(f: Any, x: Any, weight: Any, bias: Any) -> Any:
    return f.batch_norm(x, None, None, weight, bias, True)


def scaled(times: int) -> Benchmark:
    return _benchmark("NCHW", (64 * times, 64, 56, 56), "float32")


STREAMING = True
CASES, SWEEP = in_both_layouts(_benchmark), in_both_layouts(_benchmark, sweep=True)
SWEEP |= small_calls(partial(_benchmark, "NCHW"), (1, 32, 3, None), _layer)

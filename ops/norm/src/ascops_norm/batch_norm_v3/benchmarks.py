from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    Benchmark,
    cases,
    normal,
    torch_compile,
    torch_eager,
)
from ascops_norm import (
    batch_norm,
)

_LARGE: Shape = (32, 64, 56, 56)


def images(format: str, nchw: Shape, dtype: Any, seed: int = 0) -> Array:
    return normal(tuple(nchw["NCHW".index(letter)] for letter in format), dtype, seed=seed)


def against_torch(ours: Any, function: Any, format: str, *inputs: Array) -> Benchmark:
    """PyTorch takes NHWC memory as a view with NCHW's axes."""
    axes = ["NCHW".index(letter) for letter in format]
    same: dict[str, Any] = {
        "inputs": [each.transpose(np.argsort(axes)) if each.ndim == 4 else each for each in inputs],
        "result": lambda first, *others: (first.transpose(axes), *others),
    }
    peers = [torch_eager(function, **same), torch_compile(function, **same)]
    return Benchmark(inputs, partial(ours, format=format), peers)


def in_both_layouts(benchmark: Any, sweep: bool = False) -> dict[str, Any]:
    shapes = [(8, 512, 7, 7), (2, 32, 224, 224), _LARGE] if sweep else [_LARGE]
    first, last = (
        cases(partial(benchmark, format), shapes, FLOATS if sweep else FLOATS[:1], format)
        for format in ("NCHW", "NHWC")
    )
    return first | last


def _torch(torch: Any, x: Any, weight: Any, bias: Any) -> Any:
    return torch.native_batch_norm(x, weight, bias, None, None, True, 0.1, 1e-5)


def _benchmark(format: str, nchw: Shape, dtype: Any) -> Benchmark:
    parameters = normal((2, nchw[1]), seed=1)
    return against_torch(batch_norm, _torch, format, images(format, nchw, dtype), *parameters)


STREAMING = True
CASES, SWEEP = in_both_layouts(_benchmark), in_both_layouts(_benchmark, sweep=True)

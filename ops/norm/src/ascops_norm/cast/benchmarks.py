from functools import partial
from typing import Any

from ascops import Array
from ascops_devkit.bench import Benchmark, normal, onnx_runtime, torch_compile, torch_eager
from ascops_norm import cast

_ONNX_TYPES = {"float32": 1, "float16": 10, "bfloat16": 16}


def _benchmark(size: int, source: str, target: str) -> Benchmark:
    def ours(x: Array, out: Array | None = None) -> Array:
        return cast(x, target, out=out)

    def eager(torch: Any, x: Any, out: Any = None) -> Any:
        return x.to(getattr(torch, target)) if out is None else out.copy_(x)

    peers = [
        torch_eager(eager),
        torch_compile(eager),
        onnx_runtime("Cast", {"to": _ONNX_TYPES[target]}),
    ]
    return Benchmark((normal(size, source),), ours, peers)


def _cases(*sizes: int) -> dict[str, Any]:
    pairs = [
        (a, b) for a in _ONNX_TYPES for b in _ONNX_TYPES if (a == "float32") != (b == "float32")
    ]
    return {f"{n} {a}-{b}": partial(_benchmark, n, a, b) for n in sizes for a, b in pairs}


CASES = _cases(1 << 24)
SWEEP = _cases(4099, 1 << 17)

from collections.abc import Sequence
from functools import partial
from typing import Any

from ascops import Array, Shape
from ascops_devkit.bench import (
    VECTORS,
    Benchmark,
    cases,
    normal,
    onnx_runtime,
    small_calls,
    torch_compile,
    torch_eager,
)
from ascops_norm import cast

_ONNX_TYPES = {"float32": 1, "float16": 10, "bfloat16": 16}


def _benchmark(target: str, shape: Shape, source: str) -> Benchmark:
    def ours(x: Array, out: Array | None = None) -> Array:
        return cast(x, target, out=out)

    def eager(torch: Any, x: Any, out: Any = None) -> Any:
        return x.to(getattr(torch, target)) if out is None else out.copy_(x)

    peers = [
        torch_eager(eager),
        torch_compile(eager),
        onnx_runtime("Cast", {"to": _ONNX_TYPES[target]}),
    ]
    return Benchmark((normal(shape, source),), ours, peers)


def _cases(shapes: Sequence[Shape]) -> dict[str, Any]:
    named = cases(partial(_benchmark, "float32"), shapes, ["float16", "bfloat16"], "to float32")
    for target in ("float16", "bfloat16"):
        named |= cases(partial(_benchmark, target), shapes, ["float32"], f"to {target}")
    return named


def scaled(times: int) -> Benchmark:
    return _benchmark("float16", (times << 24,), "float32")


STREAMING = True
CASES = _cases([(1 << 24,)])
SWEEP = _cases(VECTORS)
SWEEP |= small_calls(partial(_benchmark, "bfloat16"), (None, 96))

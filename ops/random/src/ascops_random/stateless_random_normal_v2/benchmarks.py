from functools import partial
from typing import Any

from ascops import Array
from ascops_devkit.bench import Benchmark, torch_eager
from ascops_random import normal
from ascops_random._stream.benchmarks import same_moments


def _benchmark(size: int, dtype: str) -> Benchmark:
    def ours(out: Array | None = None) -> Array:
        return normal(size=size, seed=42, dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        return (torch.empty(size, dtype=getattr(torch, dtype)) if out is None else out).normal_()

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def _cases(*cases: tuple[int, str]) -> dict[str, Any]:
    return {f"{size} {dtype}": partial(_benchmark, size, dtype) for size, dtype in cases}


CASES = _cases((1 << 24, "float32"), (1 << 24, "bfloat16"), (1 << 16, "float32"))
SWEEP = _cases((1 << 24, "float16"), (1 << 22, "float64"), (1 << 20, "float32"), (256, "float32"))

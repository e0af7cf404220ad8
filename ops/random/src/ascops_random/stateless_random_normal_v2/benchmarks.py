import itertools
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, torch_eager
from ascops_random import normal
from ascops_random._stream.benchmarks import same_moments


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    name, offsets = str(dtype), itertools.count()  # A program draws a new stream each time.

    def ours(out: Array | None = None) -> Array:
        return normal(size=shape, seed=42, offset=next(offsets), dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        return (torch.empty(shape, dtype=getattr(torch, name)) if out is None else out).normal_()

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


def scaled(times: int) -> Benchmark:
    return _benchmark((times << 24,), FLOATS[0])


CASES = {
    **cases(_benchmark, [(1 << 24,)], FLOATS[::2]),
    **cases(_benchmark, [(1 << 16,)], FLOATS[:1]),
}
SWEEP = {
    **cases(_benchmark, [(256,), *VECTORS]),
    **cases(_benchmark, [(256,), (32768,), (1 << 22,)], ["float64"]),
}

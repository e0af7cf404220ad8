import itertools
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import VECTORS, Benchmark, cases, torch_eager
from ascops_random import uniform
from ascops_random._shared.benchmarks import same_moments


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    name, offsets = str(dtype), itertools.count()

    def ours(out: Array | None = None) -> Array:
        return uniform(size=shape, seed=42, offset=next(offsets), dtype=dtype, out=out)

    def theirs(torch: Any, out: Any = None) -> Any:
        return torch.rand(shape, dtype=getattr(torch, name), out=out)

    return Benchmark((), ours, [torch_eager(theirs)], agree=same_moments)


CASES = cases(_benchmark, [(1 << 24,)], FLOATS[::2]) | cases(
    _benchmark, [(2, 128, 768)], FLOATS[:1]
)
SWEEP = cases(_benchmark, VECTORS)

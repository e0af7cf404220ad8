"""The sizes that a sweep covers, and how cases are named."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from ascops import FLOAT32, FLOATS, Shape
from ascops_devkit.bench._benchmark import Benchmark

MATRICES: Sequence[Shape] = (
    (1, 1024),  # Batch 1, in L1.
    (32, 1024),  # In L2.
    (513, 1027),  # Odd in both axes.
    (65536, 10),  # Very short rows.
    (2, 1 << 20),  # Very long rows.
    (4096, 4096),  # Far beyond the cache.
)
VECTORS: Sequence[Shape] = ((1024,), (32768,), (1_000_003,), (1 << 24,))
"""In L1, in L2, odd, and far beyond the cache."""


def cases(
    benchmark: Callable[[Shape, Any], Benchmark],
    shapes: Iterable[Shape],
    dtypes: Sequence[Any] = FLOATS,
    note: str = "",
) -> dict[str, Callable[[], Benchmark]]:
    """`benchmark(shape, dtype)` for each pair, under a name such as "32x1024 float16 note"."""

    def make(shape: Shape, dtype: Any) -> Benchmark:
        twin = None if dtype == FLOAT32 else partial(benchmark, shape, FLOAT32)
        return dataclasses.replace(benchmark(shape, dtype), in_float32=twin)

    return {
        f"{'x'.join(map(str, shape))} {dtype} {note}".strip(): partial(make, shape, dtype)
        for shape in shapes
        for dtype in dtypes
    }

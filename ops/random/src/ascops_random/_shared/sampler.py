"""The inputs, the inference and the tiling that both operators share."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

import ascops
from ascops import FLOATS, Attr, DType, Input, Plan, Platform, Shape, ShapeError, TensorDesc
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, merge, with_rank
from ascops.tiling import require_simt, split_flat, tile_bytes

STATE = (
    Input("shape", (np.int64, np.int32), value_dependent=True),
    Input("key", (np.uint64,), scalar=True),
    Input("counter", (np.uint64,)),
)

_MOST_AXES = 8
_MOST_THREADS = 512  # The launch bound in normals.h.
_LEAST_TILE = 1024  # Computing bounds the speed, not memory, so small tiles only add overhead.
_COST_BYTES = 32  # Drawing an element takes about as long as moving this much.


class Sampler(ascops.Operator):
    """An operator whose inputs begin with `STATE`, and whose one output has `dtype`."""

    attrs = (Attr("dtype", np.dtype, default="float32", choices=FLOATS),)
    variants = ("empty", "flat")

    def infer_shape(self, shape: TensorDesc, key: Shape, counter: Shape, *_: Any) -> tuple[Shape]:
        if merge(counter, (2,)) is None:
            raise ShapeError(f"counter must have shape (2,), low half first: counter is {counter}")
        (rank,) = with_rank("shape", shape.shape, 1)
        if rank > _MOST_AXES:
            raise ShapeError(f"shape must hold at most {_MOST_AXES} sizes: it holds {rank}")
        if shape.values is None:
            return (UNKNOWN_RANK if rank == UNKNOWN else (UNKNOWN,) * rank,)
        if any(size < 0 for size in shape.values):
            raise ShapeError(f"shape must hold sizes of 0 or more: it holds {shape.values}")
        return (shape.values,)

    def infer_dtype(self, *_: DType, dtype: DType) -> tuple[DType]:
        return (dtype,)


def plan(
    source: ascops.KernelSource,
    entry: str,
    types: tuple[DType, ...],
    y: TensorDesc,
    platform: Platform,
    own_bytes: Callable[[int], int] = lambda tile: 0,
    **own: Any,
) -> Plan:
    """For an entry that calls `DrawTiles`, and has UB for a tile and tiling fields of its own."""
    require_simt(platform)
    if y.size == 0:
        return Plan("empty")

    def ub_bytes(tile: int) -> int:
        return 4 * tile + tile_bytes(y.dtype, tile, platform.buffers) + own_bytes(tile)

    limits = dataclasses.replace(
        platform,
        ub_bytes=min(platform.ub_bytes, platform.simt_ub_bytes),
        tile_elements=max(platform.tile_elements, _LEAST_TILE),
    )
    cores, tile = split_flat(limits, y.size, _COST_BYTES * y.size, ub_bytes)
    threads = min(platform.max_threads, _MOST_THREADS, tile // 2)
    tiling = own | {
        "elements": y.size,
        "tile": tile,
        "threads": threads,
        "buffers": platform.buffers,
        "stream": y.nbytes >= platform.stream_bytes,
    }
    launch = source.launch(
        entry, types, tiling, cores=cores, ub_bytes=ub_bytes(tile), threads=threads
    )
    return Plan("flat", (launch,))

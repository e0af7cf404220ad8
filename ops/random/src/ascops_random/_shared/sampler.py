"""The inputs, the inference and the tiling that the samplers share."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

import ascops
from ascops import (
    FLOATS,
    ArgumentError,
    Attr,
    DType,
    Input,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    TilingError,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, merge, with_rank
from ascops.tiling import require_simt, split_flat, tile_bytes

STATE = (
    Input("shape", (np.int64, np.int32), value_dependent=True),
    Input("key", (np.uint64,), scalar=True),
    Input("counter", (np.uint64,)),
)
SEED = (Input("seed", (np.int64,), scalar=True), Input("offset", (np.int64,), scalar=True))

MOST_TILE = 8192  # PhiloxRandom counts in 16 bits, and an element may take four words.

_MOST_AXES = 8
_MOST_THREADS = 512  # The launch bound of the kernels.
# Smaller tiles only add overhead, and a CPU would wait for the stores of larger ones.
_LEAST_TILE = 384
_COST_BYTES = 16  # Drawing a word takes about as long as moving this much.


class Sampler(ascops.Operator):
    """An operator whose inputs begin with `STATE`, and whose one output has `dtype`."""

    attrs: ClassVar[Sequence[Attr]] = (Attr("dtype", np.dtype, default="float32", choices=FLOATS),)
    variants = ("empty", "flat")

    def infer_shape(self, shape: TensorDesc, key: Shape, counter: Shape, *_: Any) -> tuple[Shape]:
        if merge(counter, (2,)) is None:
            raise ShapeError(f"counter must have shape (2,), low half first: counter is {counter}")
        return (shape_from(shape),)

    def infer_dtype(self, *_: DType, dtype: DType) -> tuple[DType]:
        return (dtype,)


class SamplerWithAlg(Sampler):
    """One that has TensorFlow's inputs."""

    inputs = (*STATE, Input("alg", (np.int32,), scalar=True, value_dependent=True))
    outputs = (Output("y"),)

    def infer_shape(self, *inputs: Any) -> tuple[Any]:
        if (alg := inputs[3].values) and alg[0] not in (1, 3):
            raise ArgumentError(
                f"alg must be 1 (Philox) or 3 (automatic, also Philox): alg is {alg[0]}"
            )
        return super().infer_shape(*inputs)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ([512, 1024], [42], [0, 0], 1), {}


def shape_from(shape: TensorDesc) -> Shape:
    """The shape that an input of sizes asks for."""
    (rank,) = with_rank("shape", shape.shape, 1)
    if rank > _MOST_AXES:
        raise ShapeError(f"shape must hold at most {_MOST_AXES} sizes: it holds {rank}")
    if shape.values is None:
        return UNKNOWN_RANK if rank == UNKNOWN else (UNKNOWN,) * rank
    if any(size < 0 for size in shape.values):
        raise ShapeError(f"shape must hold sizes of 0 or more: it holds {shape.values}")
    return shape.values


def check_not_broadcast(name: str, operand: TensorDesc, y: TensorDesc) -> None:
    if operand.size not in (1, y.size):
        raise TilingError(
            f"{name} must hold one element or as many as y, since it is not broadcast: "
            f"{name} {operand.shape} holds {operand.size}, y {y.shape} holds {y.size}"
        )


def logs_bytes(tile: int) -> int:
    """The UB that normals.h adds."""
    return 2 * tile


def threads_for(platform: Platform, items: int) -> int:
    return min(platform.max_threads, _MOST_THREADS, items)


def split_draws(
    platform: Platform, elements: int, ub_bytes: Callable[[int], int], words: int = 1
) -> tuple[int, int]:
    """The cores and the tile of a kernel that draws about that many words for each element."""
    limits = dataclasses.replace(
        platform,
        ub_bytes=min(platform.ub_bytes, platform.simt_ub_bytes),
        tile_elements=min(max(platform.tile_elements, _LEAST_TILE), MOST_TILE),
    )
    return split_flat(limits, elements, _COST_BYTES * words * elements, ub_bytes)


def plan(
    source: ascops.KernelSource,
    entry: str,
    types: tuple[DType, ...],
    y: TensorDesc,
    platform: Platform,
    own_bytes: Callable[[int], int] = lambda tile: 0,
    *,
    as_floats: bool = True,
    **own: Any,
) -> Plan:
    """For an entry that walks `Draws`, with a tile of words and a queue for `y`.

    It may have more UB for a tile, and tiling fields of its own. `as_floats` says that the queue
    is a TileWriter's.
    """
    require_simt(platform)
    if y.size == 0:
        return Plan("empty")

    def ub_bytes(tile: int) -> int:
        queue = platform.buffers * tile * y.dtype.itemsize
        writer = tile_bytes(y.dtype, tile, platform.buffers) if as_floats else queue
        return 4 * tile + writer + own_bytes(tile)

    cores, tile = split_draws(platform, y.size, ub_bytes)
    threads = threads_for(platform, tile // 2)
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

from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    ArgumentError,
    Array,
    Attr,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, with_rank
from ascops.tiling import ceil_div, cores_for, largest_fit, require_simt, round_up
from ascops_random._shared.floats import finfo
from ascops_random._shared.probabilities import as_bits, check_range
from ascops_random._shared.sampler import MOST_TILE, SEED, threads_for

_SOURCE = KernelSource(__file__)
_MOST_CLASSES = 1 << 24
_SAMPLE_BYTES = 256  # Drawing a sample takes about as long as moving this much.
_HOST_TREE_BYTES = 16 << 20  # A CPU's logical cores outnumber its threads, and each has a tree.
_SAFE_SUM = 0.999 * float(np.finfo(FLOAT32).max)  # It leaves room for the roundings of a sum.


class StatelessSampleMultinomial(Operator):
    """y = `num_samples` classes from each row of `x`, fixed by seed, offset and their position.

    `x` is [C] or [N, C], with C up to 2^24. A row is a cumulative distribution: it never falls, and
    ends within 1/64 of 1. With `from_weights` it holds weights instead, which need not sum to 1,
    and then `replacement=False` draws no class twice. A class of weight 0 is never drawn.
    """

    inputs = (Input("x", FLOATS), *SEED)
    outputs = (Output("y"),)
    attrs = (
        Attr("num_samples", int, minimum=1),
        Attr("from_weights", bool, default=False),
        Attr("replacement", bool, default=True),
    )
    variants = ("empty", "cumulative", "weights")

    def infer_shape(
        self, x: Shape, *_: Shape, num_samples: int, from_weights: bool, replacement: bool
    ) -> tuple[Shape]:
        if not (replacement or from_weights):
            raise ArgumentError("replacement must be True without from_weights: it is False")
        if with_rank("x", x, 1, 2) == UNKNOWN_RANK:
            return (x,)
        least = 1 if replacement else num_samples
        if x[-1] != UNKNOWN and not least <= x[-1] <= _MOST_CLASSES:
            raise ShapeError(
                f"x must have from {least} to 2^24 classes, for {num_samples} samples "
                f"{'with' if replacement else 'without'} replacement: x is {x}"
            )
        return ((*x[:-1], num_samples),)

    def infer_dtype(self, *_: DType) -> tuple[DType]:
        return (np.dtype(np.int64),)

    def check_values(
        self, x: Array, *_: Array, num_samples: int, from_weights: bool, replacement: bool
    ) -> None:
        if x.size == 0:
            return
        check_range("x", x, float(finfo(x.dtype).max), "finite, and 0 or more")
        rows = np.atleast_2d(x)
        if from_weights:
            _check_weights(rows, 1 if replacement else num_samples)
        else:
            _require(np.all(rows[:, 1:] >= rows[:, :-1], axis=-1), "never fall")
            _require(abs(rows[:, -1].astype(FLOAT32) - 1) <= 1 / 64, "end within 1/64 of 1")

    def tiling(
        self,
        x: TensorDesc,
        *_: TensorDesc,
        platform: Platform,
        num_samples: int,
        from_weights: bool,
        replacement: bool,
    ) -> Plan:
        require_simt(platform)
        if x.size == 0:
            return Plan("empty")
        rows, classes = x.size // x.shape[-1], x.shape[-1]
        depth, samples = (classes - 1).bit_length(), rows * num_samples
        pitch = round_up(2 << depth, 32)  # No two cores share a cache line.
        parts = 1
        if from_weights:
            cores = cores_for(platform, samples, _SAMPLE_BYTES * samples + 4 * pitch * rows)
            if platform.is_host:
                cores = min(cores, max(2, _HOST_TREE_BYTES // (4 * pitch)))
            if replacement:  # A part must repay its tree.
                parts = min(ceil_div(cores, rows), ceil_div(16 * num_samples, pitch))
            cores, items = min(cores, rows * parts), max(classes, num_samples // parts)
        else:
            cores = cores_for(platform, samples, _SAMPLE_BYTES * samples)
            items = ceil_div(samples, cores)
        threads, variant = threads_for(platform, items), "weights" if from_weights else "cumulative"
        each = 28 if from_weights else 16  # The UB of a sample.
        most = min(platform.tile_elements, MOST_TILE)
        tile = largest_fit(platform.simt_ub_bytes, lambda tile: each * tile, most, 8)
        tiling = {
            "tile": tile,
            "rows": rows,
            "samples": num_samples,
            "parts": parts,
            "pitch": pitch,
            "classes": classes,
            "depth": depth,
            "threads": threads,
            "replacement": replacement,
        }
        launch = _SOURCE.launch(
            f"multinomial_{variant}",
            (x.dtype,),
            tiling,
            cores=cores,
            ub_bytes=each * tile,
            threads=threads,
        )
        return Plan(variant, (launch,), workspace_bytes=4 * pitch * cores * from_weights)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.tile(np.arange(1, 1025, dtype=np.float32) / 1024, (512, 1))
        return (x, 42, 0), {"num_samples": 16}


def _check_weights(rows: Array, needed: int) -> None:
    largest = as_bits(rows).max(-1).view(rows.dtype).astype(np.float64)
    if not largest.all():  # As bits, -0 hides every other weight.
        largest = rows.max(-1).astype(np.float64)
    enough = largest > 0 if needed == 1 else np.count_nonzero(rows > 0, axis=-1) >= needed
    _require(enough, f"have at least {needed} of its weights above 0")
    if largest.max() * rows.shape[1] > _SAFE_SUM:
        _require(rows.sum(-1, np.float64) <= _SAFE_SUM, "have a sum that is finite in float32")


def _require(holds: Array, rule: str) -> None:
    if not holds.all():
        raise ArgumentError(f"each row of x must {rule}: row {np.argmin(holds)} breaks this")

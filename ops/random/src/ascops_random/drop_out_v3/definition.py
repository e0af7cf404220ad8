from typing import Any

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    ArgumentError,
    Array,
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
from ascops.shapes import merge
from ascops.tiling import require_simt
from ascops_random._shared.floats import finfo
from ascops_random._shared.probabilities import check_probabilities
from ascops_random._shared.sampler import split_draws, threads_for
from ascops_random.drop_out_v3_grad.definition import DropOutV3Grad, mask_shape

_SOURCE = KernelSource(__file__)
_MASKING = DropOutV3Grad()


class DropOutV3(Operator):
    """y = x * mask / (1 - p), where each bit of `mask` is 0 with probability `p`.

    A bit is fixed by `seed`, `offset` and its position; DropOutV3Grad gives the layout of `mask`.
    `p` is from 0 to 1, counts in steps of 2^-32, and at 1 gives x * 0. `offset` holds 0 and then a
    number that selects a separate stream. `noise_shape` is reserved, and must be None.
    """

    inputs = (
        Input("x", FLOATS),
        Input("noise_shape", (np.int64,), optional=True),
        Input("p", (*FLOATS, np.float64), scalar=True),
        Input("seed", (np.int64, np.int32), scalar=True),
        Input("offset", (np.int64,)),
    )
    outputs = (Output("y", may_be="x"), Output("mask"))
    variants = ("empty", "flat")

    def infer_shape(
        self, x: Shape, noise_shape: Shape | None, p: Shape, seed: Shape, offset: Shape
    ) -> tuple[Shape, Shape]:
        if noise_shape is not None:
            raise ArgumentError(f"noise_shape is reserved, and must be None: it is {noise_shape}")
        if merge(offset, (2,)) is None:
            raise ShapeError(f"offset must have shape (2,): offset is {offset}")
        return x, mask_shape(x)

    def infer_dtype(self, x: DType, *_: DType) -> tuple[DType, DType]:
        return x, np.dtype(np.uint8)

    def check_values(self, x: Array, _: None, p: Array, seed: Array, offset: Array) -> None:
        check_probabilities("p", p)
        if offset.item(0) != 0:
            raise ArgumentError(f"offset must begin with 0: offset is {offset.tolist()}")

    def tiling(
        self,
        x: TensorDesc,
        _: None,
        p: TensorDesc,
        seed: TensorDesc,
        offset: TensorDesc,
        *,
        platform: Platform,
    ) -> Plan:
        require_simt(platform)
        if x.size == 0:
            return Plan("empty")
        mask, scale = TensorDesc(mask_shape(x.shape), "uint8"), TensorDesc((), FLOAT32)

        def ub_bytes(tile: int) -> int:
            return 4 * tile * (platform.buffers + 5)

        cores, tile = split_draws(platform, mask.size // 4, ub_bytes, words=12)
        threads = threads_for(platform, tile)
        tiling = {
            "words": mask.size // 4,
            "tile": tile,
            "threads": threads,
            "buffers": platform.buffers,
            "seed_bytes": seed.dtype.itemsize,
            "p_bytes": p.dtype.itemsize,
            "p_mantissa_bits": int(finfo(p.dtype).nmant),
        }
        drawing = _SOURCE.launch(
            "drop_out_v3_mask", (), tiling, cores=cores, ub_bytes=ub_bytes(tile), threads=threads
        )
        masking = _MASKING.tiling(x, mask, scale, platform=platform).bind(grad_y="x", grad_x="y")
        return Plan.chain("flat", drawing, masking, scratch={"scale": scale})

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        x = np.random.default_rng(0).standard_normal((512, 1024), np.float32)
        return (x, None, 0.1, 42, [0, 0]), {}

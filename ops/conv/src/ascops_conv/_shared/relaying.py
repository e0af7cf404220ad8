"""Launches on the vector cores that put tensors in a form that the cube can load."""

from pathlib import Path

import numpy as np

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform
from ascops.drivers import elementwise
from ascops.tiling import ceil_div, cores_for, float_bytes, pitch, round_up

MOST_COPY_BYTES = 32 << 20
"""Of transposed images at one time, unless a single one needs more."""

_HALF = np.dtype(np.float16)
_MOST_TILE = 4096


def source_in(folder: str) -> KernelSource:
    return KernelSource(Path(__file__).parents[1] / folder / "kernel.cpp")


def transpose(
    shape: tuple[int, int, int], dtype: DType, platform: Platform, starts: tuple[int, int] = (0, 0)
) -> Launch:
    """`source` [matrices, rows, columns] into `target` [matrices, columns, rows].

    `starts` are the elements to skip in each.
    """
    matrices, rows, columns = shape
    size, buffers = dtype.itemsize, platform.buffers
    room = min(_MOST_TILE, platform.ub_bytes // (2 * buffers * size + 4))
    block = 32 // size
    most_columns = max(block, room // max(block, min(64, pitch(rows, dtype))) // block * block)
    tile_columns = min(columns, most_columns)
    tile_rows = min(rows, room // tile_columns // block * block)
    tiles = matrices * ceil_div(rows, tile_rows) * ceil_div(columns, tile_columns)
    fields = {
        "source_start": starts[0],
        "target_start": starts[1],
        "matrices": matrices,
        "rows": rows,
        "columns": columns,
        "tile_rows": tile_rows,
        "tile_columns": tile_columns,
        "buffers": buffers,
    }
    tile = round_up(tile_columns * pitch(tile_rows, dtype) * size, 32)
    return source_in("conv2d_v2").launch(
        "conv2d_v2_transpose",
        (FLOAT32 if size == 4 else _HALF,),  # Only bits are moved.
        fields,
        cores=cores_for(platform, tiles, 2 * matrices * rows * columns * size),
        ub_bytes=2 * buffers * tile + float_bytes(tile_rows),
    )


def convert(elements: int, source: DType, target: DType, platform: Platform) -> Plan:
    """`source` into `target`, one of which is float32."""
    kernel, types = source_in("deformable_offsets"), (source, target)
    return elementwise(kernel, "deformable_offsets_convert", types, elements, platform)

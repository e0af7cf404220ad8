"""Cuts the work of `deform_conv2d` into pieces. The cut never depends on the number of threads."""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import Any

from ascops import Shape
from ascops.front import require_memory
from ascops.tiling import ceil_div
from ascops_conv._launches import axis_of
from ascops_conv._problem import Problem

_PIECE_BYTES = 1 << 20  # Few enough to stay in a cache between sampling and multiplying.
_TINY_PRODUCTS = 1 << 18

Block = tuple[slice, slice, dict[str, Shape]]
"""Rows and columns of an image's outputs, and the attributes with which `COLUMNS` samples them."""


@dataclass(frozen=True)
class Pieces:
    """Each block of each batch of images is one."""

    problem: Problem
    batches: list[slice]
    blocks: list[Block]
    tiny: bool = False
    """There is one piece, and its products are too small for a BLAS to use threads."""


@functools.lru_cache(maxsize=64)
def pieces_of(itemsize: int, input: Shape, *others: Any) -> Pieces:
    """From the size of an element, and the arguments of `Problem.of_shapes`."""
    problem = Problem.of_shapes(input, *others)
    geometry = problem.geometry
    images, filters, height, width = problem.shape
    if images * filters == 0:
        return Pieces(problem, [], [])
    samples = geometry.taps // geometry.groups * input[1]
    weight_bytes = 4 * filters * samples // problem.weight_groups
    input_bytes = 4 * math.prod(input[1:])
    require_memory("the result", math.prod(problem.shape) * itemsize)
    require_memory("float32 copies of weight and of one image", weight_bytes + input_bytes)

    copies = 1 if problem.weight_groups == 1 else 2  # Groups of channels are moved apart.
    pixel_bytes = 4 * (copies * samples + filters)
    # Each product reads all the weights, which a smaller piece would not repay.
    limit = max(_PIECE_BYTES, weight_bytes)
    pixels = limit // pixel_bytes
    blocks = [
        (r, c, {"rows": axis_of(geometry.rows, r), "columns": axis_of(geometry.columns, c)})
        for r, c in itertools.product(_runs(height, pixels // width), _runs(width, pixels))
    ]
    batches = _runs(images, limit // (height * width * pixel_bytes + input_bytes))
    products = height * width * weight_bytes // 4
    tiny = len(batches) == len(blocks) == 1 and products <= _TINY_PRODUCTS
    return Pieces(problem, batches, blocks, tiny)


def _runs(count: int, most: int) -> list[slice]:
    """Even runs of at most `most` items, or else of one."""
    step = ceil_div(count, ceil_div(count, max(most, 1)))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]

"""Cuts the work of `deform_conv2d` into pieces. The cut never depends on the number of threads."""

import itertools
import math
from dataclasses import dataclass

from ascops import DType, Shape
from ascops.front import require_memory
from ascops.tiling import ceil_div
from ascops_conv._functions.problem import Problem

_PIECE_BYTES = 4 << 20  # Few enough to stay in the last cache between sampling and multiplying.


@dataclass(frozen=True)
class Pieces:
    """Each block of each batch of images is one."""

    problem: Problem
    dtype: DType
    batches: list[slice]
    blocks: list[tuple[slice, slice, Shape]]
    """Rows and columns of an image's outputs, and the window with which `PIECE` samples them."""


def pieces_of(problem: Problem, input: Shape, dtype: DType) -> Pieces:
    geometry = problem.geometry
    images, filters, height, width = problem.shape
    if images * filters == 0:
        return Pieces(problem, dtype, [], [])
    samples = geometry.taps // geometry.groups * input[1]
    weight_bytes = 4 * filters * samples // problem.weight_groups
    input_bytes = 4 * math.prod(input[1:])
    require_memory("the result", math.prod(problem.shape) * dtype.itemsize)
    require_memory("float32 copies of weight and of one image", weight_bytes + input_bytes)

    pixel_bytes = 4 * (samples + filters)
    # Each product reads all the weights, which a smaller piece would not repay.
    limit = max(_PIECE_BYTES, 4 * weight_bytes)
    pixels = limit // pixel_bytes
    steps = (*geometry.stride, *geometry.dilation)
    (top, left), (down, across) = geometry.before, geometry.stride
    blocks = [
        (r, c, (*steps, top - r.start * down, left - c.start * across))  # Negative in the image.
        for r, c in itertools.product(_runs(height, pixels // width), _runs(width, pixels))
    ]
    batches = _runs(images, limit // (height * width * pixel_bytes + input_bytes))
    return Pieces(problem, dtype, batches, blocks)


def _runs(count: int, most: int) -> list[slice]:
    """Even runs of at most `most` items, or else of one."""
    step = ceil_div(count, ceil_div(count, max(most, 1)))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]

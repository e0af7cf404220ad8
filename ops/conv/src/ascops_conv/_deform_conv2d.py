"""The front function: the sampling kernel, then the BLAS's matrix product, a piece at a time."""

import itertools
import math
from collections.abc import Generator

import numpy as np

from ascops import Array
from ascops.front import named, require_memory
from ascops.tiling import ceil_div
from ascops_conv._columns import columns_of
from ascops_conv._problem import Pair, Problem, common_dtype
from ascops_conv._threads import for_each

_PIECE_BYTES = 2 << 20  # Few enough to stay in a cache between sampling and multiplying.

_Piece = tuple[slice, Array, slice, slice]
"""Some images, their NHWC copy, and the rows and columns of a block of their outputs."""


@named
def deform_conv2d(
    input: Array,
    offset: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    mask: Array | None = None,
) -> Array:
    """Deformable convolution, with the arguments of `torchvision.ops.deform_conv2d`.

    `input` is [N, C, H, W], `weight` is [O, C / groups, kH, kW] and the result is [N, O, Ho, Wo].
    For G offset groups, `offset` is [N, G * kH * kW * 2, Ho, Wo], with y before x, and `mask` is
    [N, G * kH * kW, Ho, Wo]. All arrays have one dtype; the result is computed in float32 and
    rounded once. The matrix product is NumPy's.
    """
    optional = {name: a for name, a in (("bias", bias), ("mask", mask)) if a is not None}
    dtype = common_dtype(input=input, offset=offset, weight=weight, **optional)
    bias_shape, mask_shape = (None if a is None else a.shape for a in (bias, mask))
    problem = Problem.of_shapes(
        input.shape, offset.shape, weight.shape, bias_shape, stride, padding, dilation, mask_shape
    )
    require_memory("the result", math.prod(problem.shape) * dtype.itemsize)
    result = np.empty(problem.shape, dtype)
    _convolve(result, problem, input, offset, weight, bias, mask)
    return result


def _convolve(
    result: Array,
    problem: Problem,
    input: Array,
    offset: Array,
    weight: Array,
    bias: Array | None,
    mask: Array | None,
) -> None:
    if result.size == 0:
        return
    require_memory("float32 copies of weight and of one image", 4 * (weight.size + input[0].size))
    filters = _channels_last(weight).reshape(problem.weight_groups, -1, weight[0].size)
    batches, blocks = _pieces(problem, input)

    @np.errstate(all="ignore")  # Like a kernel, it gives infinities and NaN in silence.
    def compute(piece: _Piece) -> None:
        images, x, rows, columns = piece
        masks = None if mask is None else mask[images]
        samples = columns_of(x, offset[images], masks, problem.geometry, rows, columns)
        target = result[images, :, rows, columns]
        sums = target if target.dtype == np.float32 else np.empty(target.shape, np.float32)
        _multiply(filters, samples, sums)
        if bias is not None:
            sums += bias.astype(np.float32)[:, None, None]
        if sums is not target:
            target[...] = sums

    def pieces() -> Generator[_Piece, None, None]:
        for images in batches:
            x = _channels_last(input[images])
            yield from ((images, x, *block) for block in blocks)

    for_each(compute, pieces(), len(batches) * len(blocks))


def _channels_last(array: Array) -> Array:
    """A float32 copy that starts on a cache line, which spares the kernel's loads a second one."""
    moved = array.transpose(0, 2, 3, 1)
    memory = np.empty(array.size + 15, np.float32)
    start = -memory.ctypes.data % 64 // 4
    copy = memory[start : start + array.size].reshape(moved.shape)
    copy[...] = moved
    return copy


def _multiply(filters: Array, samples: Array, sums: Array) -> None:
    groups, group_filters, depth = filters.shape
    images, rows, columns, window, _ = samples.shape
    grouped = samples.reshape(images, rows * columns, window, groups, -1).transpose(0, 3, 1, 2, 4)
    matrices = grouped.reshape(images, groups, rows * columns, depth)
    # A block is whole rows or part of one row, so this is a view.
    out = sums.reshape(images, groups, group_filters, rows * columns)
    np.matmul(filters, matrices.swapaxes(2, 3), out=out)


def _pieces(problem: Problem, input: Array) -> tuple[list[slice], list[tuple[slice, slice]]]:
    """Runs of images, and the blocks of output pixels in each, whose buffers fit the limit."""
    geometry = problem.geometry
    images, filters, height, width = problem.shape
    samples = geometry.taps // geometry.groups * input.shape[1]
    copies = 1 if problem.weight_groups == 1 else 2  # Groups of channels are moved apart.
    pixel_bytes = 4 * (copies * samples + 3 * geometry.taps + filters)
    image_bytes = height * width * pixel_bytes + 4 * math.prod(input.shape[1:])
    # Each product reads all the weights, which a smaller piece would not repay.
    limit = max(_PIECE_BYTES, 4 * filters * samples // problem.weight_groups)
    pixels = limit // pixel_bytes
    blocks = itertools.product(_runs(height, pixels // width), _runs(width, pixels))
    return _runs(images, limit // image_bytes), list(blocks)


def _runs(count: int, most: int) -> list[slice]:
    """Even runs of at most `most` items, or else of one."""
    step = ceil_div(count, ceil_div(count, max(most, 1)))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]

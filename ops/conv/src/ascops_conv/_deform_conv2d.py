"""The front function: the sampling kernel, then the BLAS's matrix product, a piece at a time."""

from collections.abc import Generator

import numpy as np

from ascops import FLOAT32, Array
from ascops.front import empty, named
from ascops_conv._columns import COLUMNS
from ascops_conv._pieces import Block, Pieces, pieces_of
from ascops_conv._problem import Pair, as_steps, common_dtype
from ascops_conv._threads import for_each

_Piece = tuple[slice, Array, Block]
"""Some images, their NHWC copy, and a block of their outputs."""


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
    dtype = common_dtype(input, offset, weight, bias, mask)
    pieces = pieces_of(
        dtype.itemsize,
        input.shape,
        offset.shape,
        weight.shape,
        None if bias is None else bias.shape,
        *as_steps(stride, padding, dilation),
        None if mask is None else mask.shape,
    )
    result = empty(pieces.problem.shape, dtype)
    if result.size:
        _convolve(result, pieces, input, offset, weight, bias, mask)
    return result


@np.errstate(all="ignore")  # Like a kernel, it gives infinities and NaN in silence.
def _convolve(
    result: Array,
    pieces: Pieces,
    input: Array,
    offset: Array,
    weight: Array,
    bias: Array | None,
    mask: Array | None,
) -> None:
    groups = pieces.problem.weight_groups
    filters = _channels_last(weight).reshape(groups, len(weight) // groups, -1)
    biases = None if bias is None else bias.astype(FLOAT32).reshape(-1, 1, 1)
    if mask is None:
        shape = (len(offset), offset.shape[1] // 2, *offset.shape[2:])
        mask = np.ndarray(shape, result.dtype, np.ones(1, result.dtype), strides=(0, 0, 0, 0))

    def compute(piece: _Piece) -> None:
        images, x, (rows, columns, attrs) = piece
        block = (images, ..., rows, columns)
        (samples,) = COLUMNS(x, offset[block], mask[block], **attrs)
        target = result[block]
        sums = target if target.dtype is FLOAT32 else empty(target.shape, FLOAT32)
        _multiply(filters, samples, sums)
        if biases is not None:
            sums += biases
        if sums is not target:
            target[...] = sums

    def each_piece() -> Generator[_Piece, None, None]:
        for images in pieces.batches:
            x = _channels_last(input[images])
            for block in pieces.blocks:
                yield images, x, block

    for_each(compute, each_piece(), len(pieces.batches) * len(pieces.blocks))


def _channels_last(array: Array) -> Array:
    moved = array.transpose(0, 2, 3, 1)
    copy = empty(moved.shape, FLOAT32)
    copy[...] = moved
    return copy


def _multiply(filters: Array, samples: Array, sums: Array) -> None:
    groups, group_filters, depth = filters.shape
    images, pixels, window, _ = samples.shape
    if groups > 1:
        samples = samples.reshape(images, pixels, window, groups, -1).transpose(0, 3, 1, 2, 4)
    matrices = samples.reshape(images, groups, pixels, depth)
    # A block is whole rows or part of one row, so this is a view.
    out = sums.reshape(images, groups, group_filters, pixels)
    np.matmul(filters, matrices.swapaxes(2, 3), out=out)

"""The front function: the sampling kernel, then the BLAS's matrix product, a piece at a time."""

from collections.abc import Generator
from functools import partial

import numpy as np

from ascops import FLOAT32, FLOATS, Array, Input, Shape
from ascops.front import KindCache, empty, kinds, named, plain_array
from ascops_conv._functions.launches import COLUMNS, CONVERT
from ascops_conv._functions.pieces import Pieces, pieces_of
from ascops_conv._functions.problem import Pair, Problem, common_dtype, present
from ascops_conv._functions.threads import Task, run_all

_CUTS = KindCache[Pieces]()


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

    `input` is [N, C, H, W], `weight` is [O, C / groups, kH, kW], `bias` is [O] and the result is
    [N, O, Ho, Wo]. For G offset groups, which divide C, `offset` is [N, G * kH * kW * 2, Ho, Wo],
    with y before x, and `mask`, a plain multiplier, is [N, G * kH * kW, Ho, Wo]. `stride`,
    `padding` and `dilation` are each an int or (height, width). All arrays have one dtype; the
    result is computed in float32 and rounded once. The matrix product is NumPy's.
    """
    key = kinds((input, offset, weight, bias, mask), (), (stride, padding, dilation))
    if not (pieces := _CUTS.get(key)):
        arrays = present(input=input, offset=offset, weight=weight, bias=bias, mask=mask)
        dtypes = {
            name: Input(name, FLOATS).check_dtype(plain_array(name, array).dtype)
            for name, array in arrays.items()
        }
        dtype, problem = common_dtype(dtypes), Problem.of(arrays, stride, padding, dilation)
        pieces = _CUTS.keep(key, pieces_of(problem, input.shape, dtype))
    result = empty(pieces.problem.shape, pieces.dtype)
    if not pieces.blocks:
        return result
    groups = pieces.problem.weight_groups
    filters = _channels_last(weight).reshape(groups, len(weight) // groups, -1)
    if bias is not None:
        bias = np.asarray(bias, FLOAT32)[:, None, None]
    if mask is None:
        shape = (len(offset), offset.shape[1] // 2, *offset.shape[2:])
        mask = np.ndarray(shape, pieces.dtype, np.ones(1, pieces.dtype), strides=(0, 0, 0, 0))

    def each_piece() -> Generator[Task, None, None]:
        for images in pieces.batches:
            x = _channels_last(input[images])
            for rows, columns, window in pieces.blocks:
                part = (images, ..., rows, columns)
                yield partial(
                    _convolve, x, offset[part], mask[part], window, filters, bias, result[part]
                )

    if pieces.tiny:
        _convolve(_channels_last(input), offset, mask, pieces.blocks[0][2], filters, bias, result)
    else:
        run_all(each_piece(), len(pieces.batches) * len(pieces.blocks))
    return result


@np.errstate(all="ignore")  # Like a kernel, it gives infinities and NaN in silence.
def _convolve(
    x: Array,
    offset: Array,
    mask: Array,
    window: Shape,
    filters: Array,
    bias: Array | None,
    result: Array,
) -> None:
    (samples,) = COLUMNS(x, offset, mask, window=window)
    sums = result if result.itemsize == 4 else empty(result.shape, FLOAT32)
    _multiply(filters, samples, sums)
    if bias is not None:
        sums += bias
    if sums is not result:
        CONVERT(sums, dtype=result.dtype, out=result)


def _channels_last(array: Array) -> Array:
    """A float32 copy."""
    if array.itemsize == 2:
        (array,) = CONVERT(array, dtype=FLOAT32)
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

"""The front function: the sampling kernel, then the cube's product, a piece at a time."""

import numpy as np

from ascops import FLOATS, Array, Input
from ascops.front import KindCache, empty, kinds, named, plain_array
from ascops_conv._functions.launches import CHANNELS_LAST, PIECE
from ascops_conv._functions.pieces import Pieces, pieces_of
from ascops_conv._functions.problem import Pair, Problem, common_dtype, present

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
    result is computed in float32 and rounded once.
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
    (filters,) = CHANNELS_LAST(weight)
    if mask is None:
        shape = (len(offset), offset.shape[1] // 2, *offset.shape[2:])
        mask = np.ndarray(shape, pieces.dtype, np.ones(1, pieces.dtype), strides=(0, 0, 0, 0))
    for images in pieces.batches:
        (x,) = CHANNELS_LAST(input[images])
        for rows, columns, window in pieces.blocks:
            part = (images, ..., rows, columns)
            PIECE(x, offset[part], mask[part], filters, bias, window=window, out=result[part])
        del x  # Before the next is made.
    return result

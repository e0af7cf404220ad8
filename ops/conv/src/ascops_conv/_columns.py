"""The samples of a block of output pixels, as the matrix that a convolution multiplies."""

import dataclasses
from typing import Any

import numpy as np

from ascops import Array, Plan, Platform, Shape, TensorDesc
from ascops_conv._geometry import ATTRS, Axis, Geometry
from ascops_conv._sampling import Sampling, is_cpu
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_conv.deformable_offsets.tiling import plan


class _Columns(DeformableOffsets):
    """The same kernel with each window's samples together, so that one product sums them all.

    Its pads may be negative, which is how a block starts inside the image.
    """

    name = "deform_conv2d"
    attrs = tuple(dataclasses.replace(a, minimum=None) if a.name == "pads" else a for a in ATTRS)

    def infer_shape(self, x: Shape, offsets: Shape, **attrs: Any) -> tuple[Shape]:
        geometry = Geometry.of(**attrs)
        x, offsets, _ = geometry.shapes(x, offsets)
        return ((*offsets[:3], geometry.rows.kernel * geometry.columns.kernel, x[3]),)

    def tiling(
        self, x: TensorDesc, offsets: TensorDesc, *, platform: Platform, **attrs: Any
    ) -> Plan:
        if is_cpu(platform):
            # deform_conv2d gives each of its threads a block of its own.
            platform = dataclasses.replace(platform, cores=1)
        return plan(Sampling(x, offsets, Geometry.of(**attrs), platform, whole_windows=True))


_COLUMNS = _Columns()


def columns_of(
    x: Array, offset: Array, mask: Array | None, geometry: Geometry, rows: slice, columns: slice
) -> Array:
    """[N, rows, columns, kH * kW, C], from a float32 NHWC `x` and torchvision's other arguments."""
    block = (..., rows, columns)
    offsets = _packed(offset[block], None if mask is None else mask[block])
    return _COLUMNS(
        x,
        offsets,
        strides=(1, geometry.rows.stride, geometry.columns.stride, 1),
        pads=_pads(geometry.rows, x.shape[1], rows) + _pads(geometry.columns, x.shape[2], columns),
        ksize=(geometry.rows.kernel, geometry.columns.kernel),
        dilations=(1, geometry.rows.dilation, geometry.columns.dilation, 1),
        deformable_groups=geometry.groups,
    )[0]


def _packed(offset: Array, mask: Array | None) -> Array:
    """The operator's `offsets`. Its channels stay outermost, so whole planes are copied."""
    images, channels, *block = offset.shape
    planes = np.empty((images, 3, channels // 2, *block), np.float32)
    planes[:, 0], planes[:, 1] = offset[:, 1::2], offset[:, 0::2]
    planes[:, 2] = 1 if mask is None else mask
    return planes.reshape(images, -1, *block).transpose(0, 2, 3, 1)


def _pads(axis: Axis, size: int, outputs: slice) -> Shape:
    """The pads with which exactly these outputs remain."""
    before = axis.before - outputs.start * axis.stride
    spanned = (outputs.stop - outputs.start - 1) * axis.stride + axis.reach
    return before, spanned - before - size

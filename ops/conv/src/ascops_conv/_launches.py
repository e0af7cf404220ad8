"""The launches of `deform_conv2d`, as operators that nothing else calls."""

import dataclasses

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops_conv._geometry import Axis, Geometry
from ascops_conv._sampling import Sampling, strides_of
from ascops_conv.deformable_offsets.tiling import convert, sample


class _Columns(Operator):
    """DeformableOffsets' kernel, from a float32 NHWC `x` to float32 [N, Ho * Wo, kH * kW, C].

    `shifts` and `masks` are a block of torchvision's `offset` and `mask`, and `rows` and `columns`
    come from `axis_of`. The caller has checked them all.
    """

    name = "deform_conv2d"
    inputs = (Input("x", (FLOAT32,)), Input("shifts", FLOATS), Input("masks", FLOATS))
    outputs = (Output("y"),)
    attrs = (Attr("rows", tuple, length=4), Attr("columns", tuple, length=4))

    def infer_shape(
        self, x: Shape, shifts: Shape, masks: Shape, *, rows: Shape, columns: Shape
    ) -> tuple[Shape]:
        return ((x[0], shifts[2] * shifts[3], rows[0] * columns[0], x[3]),)

    def infer_dtype(self, *_: DType) -> tuple[DType]:
        return (FLOAT32,)

    def reads_strided(self, *_: TensorDesc) -> tuple[str, str]:
        return "shifts", "masks"

    def tiling(
        self,
        x: TensorDesc,
        shifts: TensorDesc,
        masks: TensorDesc,
        *,
        platform: Platform,
        rows: Shape,
        columns: Shape,
    ) -> Plan:
        groups = masks.shape[1] // (rows[0] * columns[0])
        # No kernel reads the padding after the image.
        geometry = Geometry(Axis("height", *(*rows, 0)), Axis("width", *(*columns, 0)), groups)
        (n, c, h, w), m = strides_of(shifts), strides_of(masks)
        planes = [(c, n, h, w, 2 * c), (0, n, h, w, 2 * c), (0, m[0], m[2], m[3], m[1])]
        sampling = Sampling(
            x, masks.shape[2:], planes, geometry, _one_thread(platform), whole_windows=True
        )
        return Plan("gather", (sample(sampling, FLOAT32, masks.dtype, FLOAT32),))


class _Convert(Operator):
    """From 16 bits to float32 or back, many times faster than NumPy does it for float16."""

    name = "deform_conv2d"
    inputs = (Input("source", FLOATS),)
    outputs = (Output("target"),)
    attrs = (Attr("dtype", np.dtype),)

    def infer_shape(self, source: Shape) -> tuple[Shape]:
        return (source,)

    def infer_dtype(self, source: DType, *, dtype: DType) -> tuple[DType]:
        return (dtype,)

    def tiling(self, source: TensorDesc, *, platform: Platform, dtype: DType) -> Plan:
        return Plan("flat", (convert(source.size, source.dtype, dtype, _one_thread(platform)),))


COLUMNS, CONVERT = _Columns(), _Convert()


def axis_of(axis: Axis, outputs: slice) -> Shape:
    """The axis that starts at these outputs. Its padding is negative inside the image."""
    return axis.kernel, axis.stride, axis.dilation, axis.before - outputs.start * axis.stride


def _one_thread(platform: Platform) -> Platform:
    """`deform_conv2d` gives each of a CPU's threads a piece of its own."""
    return dataclasses.replace(platform, cores=1) if platform.is_host else platform

"""The kernels of `deform_conv2d`, on tensors that no registered operator takes."""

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
from ascops_conv._shared.geometry import Geometry
from ascops_conv._shared.sampling import Sampling, strides_of
from ascops_conv.deformable_offsets.tiling import convert, sample


class _Columns(Operator):
    """DeformableOffsets' kernel, from a float32 NHWC `x` to float32 [N, Ho * Wo, kH * kW, C].

    `shifts` and `masks` are a block of torchvision's `offset` and `mask`, and `window` holds the
    block's kernel, stride, dilation and leading padding. The caller has checked them all.
    """

    inputs = (Input("x", (FLOAT32,)), Input("shifts", FLOATS), Input("masks", FLOATS))
    outputs = (Output("y"),)
    attrs = (Attr("window", tuple, length=8),)

    def infer_shape(self, x: Shape, shifts: Shape, masks: Shape, *, window: Shape) -> tuple[Shape]:
        return ((x[0], shifts[2] * shifts[3], window[0] * window[1], x[3]),)

    def infer_dtype(self, *_: DType) -> tuple[DType]:
        return (FLOAT32,)

    def reads_strided(self, *_: TensorDesc) -> tuple[str, str]:
        return "shifts", "masks"

    def tiling(self, *inputs: TensorDesc, platform: Platform, window: Shape) -> Plan:
        x, shifts, masks = inputs
        groups = masks.shape[1] // (window[0] * window[1])
        # No kernel reads the padding after the image.
        geometry = Geometry(window[:2], window[2:4], window[4:6], window[6:], (0, 0), groups)
        (n, c, h, w), m = strides_of(shifts), strides_of(masks)
        planes = [(c, n, h, w, 2 * c), (0, n, h, w, 2 * c), (0, m[0], m[2], m[3], m[1])]
        sampling = Sampling(
            x, masks.shape[2:], planes, geometry, _one_thread(platform), whole_windows=True
        )
        return Plan("gather", (sample(sampling, FLOAT32, masks.dtype, FLOAT32),))


class _Convert(Operator):
    """From 16 bits to float32 or back, many times faster than NumPy does it for float16."""

    inputs = (Input("source", FLOATS),)
    outputs = (Output("target"),)
    attrs = (Attr("dtype", np.dtype),)

    def infer_shape(self, source: Shape) -> tuple[Shape]:
        return (source,)

    def infer_dtype(self, source: DType, *, dtype: DType) -> tuple[DType]:
        return (dtype,)

    def tiling(self, source: TensorDesc, *, platform: Platform, dtype: DType) -> Plan:
        return convert(source.size, source.dtype, dtype, _one_thread(platform))


COLUMNS, CONVERT = _Columns(), _Convert()


def _one_thread(platform: Platform) -> Platform:
    """`deform_conv2d` gives each of a CPU's threads a piece of its own."""
    return dataclasses.replace(platform, cores=1) if platform.is_host else platform

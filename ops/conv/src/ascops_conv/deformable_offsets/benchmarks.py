from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_conv import deform_conv2d
from ascops_conv._shared.grid_sample import grid_sample
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_devkit.bench import Benchmark, cases, normal, onnx_runtime, small_calls, torch_eager

ATTRS: dict[str, Any] = {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1), "ksize": (3, 3)}
HEADLINE: Shape = (2, 64, 56, 56)
SHAPES: list[Shape] = [
    (1, 16, 8, 8),  # Batch 1, in L1.
    (3, 37, 19, 23),  # Odd in every axis.
    (2, 3, 128, 128),  # Very few channels.
    (8, 256, 14, 14),  # Many channels.
    HEADLINE,
    (4, 64, 112, 112),  # Far beyond the cache.
]
"""NCHW."""

_OPERATOR = DeformableOffsets()


def operands(nchw: Shape, dtype: Any) -> tuple[Array, Array]:
    """NHWC x and offsets, with shifts of about a pixel."""
    n, c, h, w = nchw
    offsets = normal((n, h, w, 27), seed=1)
    # Off the whole coordinates, in bfloat16 too, where a peer could take the other derivative.
    offsets[..., :18] = (np.floor(16 * offsets[..., :18]) + 0.5) / 16
    return normal((n, h, w, c), dtype), offsets.astype(dtype)


def channels_first(array: Array) -> Array:
    """The same tensor, lying in memory as NCHW does, which is what grid_sample is fastest on."""
    return array.transpose(0, 3, 1, 2).copy().transpose(0, 2, 3, 1)


def sampled(torch: Any, x: Any, offsets: Any) -> Any:
    """Through float32, since grid_sample's coordinates are too coarse in 16 bits."""
    return grid_sample(torch, x.float(), offsets.float(), **ATTRS).to(x.dtype)


def _sampling(nchw: Shape, dtype: Any) -> Benchmark:
    inputs = operands(nchw, dtype)

    def ours(x: Array, offsets: Array, out: Any = None) -> tuple[Array, ...]:
        return _OPERATOR(x, offsets, out=out, **ATTRS)

    peer = torch_eager(sampled, inputs=[*map(channels_first, inputs)])
    return Benchmark(inputs, ours, [peer])


def _convolution(nchw: Shape, dtype: Any) -> Benchmark:
    n, c, h, w = nchw
    shapes = [(c, c, 3, 3), (n, 18, h, w), (c,), (n, 9, h, w)]
    others = [normal(shape, dtype, seed=seed) for seed, shape in enumerate(shapes, 1)]

    def ours(x: Array, weight: Array, offset: Array, bias: Array, mask: Array) -> Array:
        return deform_conv2d(x, offset, weight, bias, padding=1, mask=mask)

    peer = onnx_runtime("DeformConv", {"pads": [1, 1, 1, 1]}, constants=(1, 3))
    return Benchmark((normal(nchw, dtype), *others), ours, [peer])


def scaled(times: int) -> Benchmark:
    return _sampling((3 * times, 64, 112, 112), FLOATS[0])


CASES = {
    **cases(_sampling, [HEADLINE], FLOATS[:1], "3x3"),
    **cases(_convolution, [HEADLINE], FLOATS[:1], "3x3 deform_conv2d"),
}
SWEEP = {
    **cases(_sampling, SHAPES, note="3x3"),
    **cases(_convolution, SHAPES, note="3x3 deform_conv2d"),
}
SWEEP |= small_calls(_sampling, (None, 4, 2, 2), note="3x3")

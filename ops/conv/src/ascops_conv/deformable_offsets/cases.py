from typing import Any

import numpy as np

from ascops import Array
from ascops_conv import deform_conv2d
from ascops_conv._shared.convolution import laid
from ascops_conv._shared.drawn import window
from ascops_conv.deformable_offsets.reference import reference
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw

_STRAY_SHIFTS = (np.inf, -np.inf, np.nan, 2.0**31, -(2.0**31), 3e38, 6e4, -1e-30, -1e-7, -0.0)


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    ksize = (d.choice((1, 2, 3, 5)), d.choice((1, 2, 3, 7)))
    groups = d.choice((1, 2, 3, 8), weights=(6, 2, 1, 1))
    taps = groups * ksize[0] * ksize[1]
    group_channels = d.size(min(1100, d.budget // taps), edges=(32,))
    positions = d.size(max(4, d.budget // (taps * max(group_channels, 3))), least=0)
    images, *outputs = d.shape(positions, 3) if positions else (0, 2, 3)
    sizes, strides, dilations, pads = window(d, outputs, ksize)
    x = d.floats((images, *sizes, groups * group_channels), dtype)

    plane = (images, *outputs, taps)
    reach = d.choice((2.0, 0.5, float(max(sizes)), 0.0), weights=(4, 2, 2, 1))
    shifts = [d.floats(plane, dtype, -reach, reach, special=_STRAY_SHIFTS) for _ in "xy"]
    if d.chance(0.2):  # Whole coordinates are where the derivative jumps.
        shifts = [np.round(2 * each.astype(np.float64)) / 2 for each in shifts]
    offsets = np.concatenate([each.astype(dtype) for each in (*shifts, d.floats(plane, dtype))], 3)

    data_format = d.choice(("NHWC", "NCHW"))
    return Case(
        x,
        offsets,
        strides=laid(data_format, 1, 1, *strides),
        pads=pads,
        ksize=ksize,
        dilations=laid(data_format, 1, 1, *dilations),
        data_format=data_format,
        deformable_groups=groups,
    )


def allowances(x: Array, offsets: Array, **attrs: Any) -> dict[str, Allowance]:
    """The four pixels may differ in sign."""
    return {"y": Cancellation(reference(np.abs(x), offsets, **attrs)[0])}


def call(d: Draw) -> None:
    """Only `deform_conv2d` samples into float32 from offsets of 16 bits."""
    dtype, groups, side = d.dtype(), d.integer(1, 2), d.integer(1, 9)
    channels = groups * d.size(40)
    shapes = (2, channels, side, side), (2, 18 * groups, side, side), (3, channels, 3, 3)
    x, offset, weight = (d.floats(shape, dtype, special=()) for shape in shapes)
    mask = d.optional(d.floats((2, 9 * groups, side, side), dtype, special=()))
    deform_conv2d(x, offset, weight, padding=1, mask=mask)

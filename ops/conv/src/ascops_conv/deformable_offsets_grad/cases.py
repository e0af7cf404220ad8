import dataclasses
from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._shared.corners import corners
from ascops_conv.deformable_offsets import cases
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_conv.deformable_offsets_grad.reference import gradients
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw

_FORWARD = DeformableOffsets()


def draw(d: Draw) -> Case:
    forward = _crowded(d) if d.chance(0.05) else cases.draw(d)
    (shape,) = _FORWARD.infer_shape(*forward.inputs, **forward.attrs)
    return Case(d.floats(shape, forward.inputs[0].dtype), *forward.inputs, **forward.attrs)


def _crowded(d: Draw) -> Case:
    """So many taps on so few pixels that their sums are compensated."""
    dtype, side, groups = d.dtype(), d.integer(1, 3), d.integer(1, 2)
    x = d.floats((d.integer(1, 2), side, side, groups * d.integer(1, 9)), dtype)
    offsets = d.floats((len(x), 40, 40, 3 * groups), dtype, 0.25, side - 0.5, special=())
    places = np.indices((40, 40))[::-1].transpose(1, 2, 0).repeat(groups, 2)
    offsets[..., : 2 * groups] -= places.astype(dtype)
    pads, ones = (0, 40 - side) * 2, (1, 1, 1, 1)
    return Case(x, offsets, strides=ones, pads=pads, ksize=(1, 1), deformable_groups=groups)


def allowances(grad: Array, x: Array, offsets: Array, **attrs: Any) -> dict[str, Allowance]:
    """Both are sums of terms of either sign."""
    positive = (
        dataclasses.replace(c, mask=abs(c.mask), slopes=(abs(c.slopes[0]), abs(c.slopes[1])))
        for c in corners(np.abs(x), offsets, **attrs)
    )
    grad_x, grad_offsets = gradients(np.abs(grad), x, positive)
    return {
        "grad_x": Cancellation(grad_x.reshape(x.shape)),
        "grad_offsets": Cancellation(grad_offsets.reshape(offsets.shape)),
    }

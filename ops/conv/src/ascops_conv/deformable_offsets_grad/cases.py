import dataclasses
from typing import Any

import numpy as np

from ascops import Array
from ascops_conv._reference import corners
from ascops_conv.deformable_offsets import cases
from ascops_conv.deformable_offsets.definition import DeformableOffsets
from ascops_conv.deformable_offsets_grad.reference import gradients
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw

_FORWARD = DeformableOffsets()


def draw(d: Draw) -> Case:
    forward = cases.draw(d)
    (shape,) = _FORWARD.infer_shape(*forward.inputs, **forward.attrs)
    return Case(d.floats(shape, forward.inputs[0].dtype), *forward.inputs, **forward.attrs)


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

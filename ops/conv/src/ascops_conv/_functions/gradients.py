"""Conv2DV2's gradients, from the operators for three dimensions. `attrs` are Conv2DV2's."""

import numpy as np

from ascops import Array, Shape
from ascops_conv._functions.layers import Attrs
from ascops_conv._shared.convolution import Window
from ascops_conv.conv3d_backprop_filter_v2.definition import Conv3DBackpropFilterV2
from ascops_conv.conv3d_backprop_input_v2.definition import Conv3DBackpropInputV2

_INPUT, _FILTER = Conv3DBackpropInputV2(), Conv3DBackpropFilterV2()


def input_gradient(
    size: Shape, filter: Array, dy: Array, bias: Array | None, attrs: Attrs
) -> Array:
    deep, data, filters = _with_depth(size, filter.shape, attrs)
    sizes = np.array((*size[:data], 1, *size[data:]))
    (dx,) = _INPUT(sizes, _deepened(filter, filters), _deepened(dy, data), bias, **deep)
    return dx.squeeze(data)


def filter_gradient(x: Array, size: Shape, dy: Array, attrs: Attrs) -> Array:
    deep, data, filters = _with_depth(x.shape, size, attrs)
    sizes = np.array((*size[:filters], 1, *size[filters:]))
    (dw,) = _FILTER(_deepened(x, data), sizes, _deepened(dy, data), rounded=True, **deep)
    return dw.squeeze(filters)


def _with_depth(x: Shape, filter: Shape, attrs: Attrs) -> tuple[Attrs, int, int]:
    """The attributes, and the axes of depth in the data and in the filter."""
    window = Window.of(**attrs)
    c = window.convolution(x, filter, ("x", "filter"))
    data, filters = window.data_format.index("H"), window.filter_format.index("H")
    deep = {
        **{n: (*attrs[n][:data], 1, *attrs[n][data:]) for n in ("strides", "dilations")},
        "pads": (0, 0, c.height.before, c.height.after, c.width.before, c.width.after),
        "groups": window.groups,
        "data_format": window.data_format.replace("H", "DH"),
        "filter_format": window.filter_format.replace("H", "DH"),
    }
    return deep, data, filters


def _deepened(array: Array, axis: int) -> Array:
    return array[(slice(None),) * axis + (None,)]

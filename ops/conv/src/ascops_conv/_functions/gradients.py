"""Conv2DV2's gradients, from the operators for three dimensions. `attrs` are Conv2DV2's."""

from typing import Any

import numpy as np

from ascops import Array, Attr, Operator, Shape, ShapeError
from ascops_conv._functions.layers import Attrs
from ascops_conv._shared.convolution import USUAL_FILTERS, Convolution, Window
from ascops_conv.conv3d_backprop_filter_v2.definition import Conv3DBackpropFilterV2
from ascops_conv.conv3d_backprop_input_v2.definition import Conv3DBackpropInputV2


def _cropping(kind: type[Operator]) -> Operator:
    """One that takes a transposed convolution's negative pads, whose pixels no window reaches."""
    attrs = tuple(Attr("pads", tuple, length=6) if a.name == "pads" else a for a in kind.attrs)
    twin: type[Operator] = type(kind.name, (kind,), {"attrs": attrs, "__module__": __name__})
    return twin()


_INPUT, _FILTER = _cropping(Conv3DBackpropInputV2), _cropping(Conv3DBackpropFilterV2)


def input_gradient(
    size: Shape, filter: Array, dy: Array, bias: Array | None, attrs: Attrs
) -> Array:
    data, filters = _depth_axes(attrs)
    inputs = _sizes(size, data), _deepened(filter, filters), _deepened(dy, data), bias
    return _call(_INPUT, inputs, (size, filter.shape, dy.shape), attrs).squeeze(data)


def filter_gradient(x: Array, size: Shape, dy: Array, attrs: Attrs) -> Array:
    data, filters = _depth_axes(attrs)
    inputs = _deepened(x, data), _sizes(size, filters), _deepened(dy, data)
    return _call(_FILTER, inputs, (x.shape, size, dy.shape), attrs, rounded=True).squeeze(filters)


def _call(operator: Operator, inputs: Any, shapes: Any, attrs: Attrs, **more: Any) -> Array:
    """`shapes` are those of x, the filter and dy, without a depth."""

    def checked() -> Convolution:
        window = Window.of(**attrs)
        c = window.convolution(shapes[0], shapes[1], ("x", "filter"))
        window.check_gradient(c, shapes[2])
        return c

    pads, (data, _) = attrs["pads"], _depth_axes(attrs)
    if attrs["pad_mode"] != "SPECIFIC":
        c = checked()
        pads = c.height.before, c.height.after, c.width.before, c.width.after
    more |= {n: (*attrs[n][:data], 1, *attrs[n][data:]) for n in ("strides", "dilations")}
    more |= {n: attrs[n].replace("H", "DH") for n in ("data_format", "filter_format")}
    try:
        return operator(*inputs, pads=(0, 0, *pads), groups=attrs["groups"], **more)[0]
    except ShapeError:
        checked()  # Its error shows the caller's own shapes.
        raise


def _depth_axes(attrs: Attrs) -> tuple[int, int]:
    """In the data and in the filter."""
    data, filters = attrs["data_format"], attrs["filter_format"]
    return data.index("H"), (USUAL_FILTERS[data] if filters == "AUTO" else filters).index("H")


def _sizes(shape: Shape, axis: int) -> Array:
    return np.array((*shape[:axis], 1, *shape[axis:]))


def _deepened(array: Array, axis: int) -> Array:
    return array[(slice(None),) * axis + (None,)]

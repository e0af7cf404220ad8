"""What the three convolution operators infer, and what they refuse."""

import numpy as np
import pytest

import ascops
from ascops_conv import conv2d_grad

FORWARD, INPUT, FILTER = map(
    ascops.get, ("Conv2DV2", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
)
DEEP = {"strides": (1, 1, 1, 1, 1), "pads": (0,) * 6, "data_format": "NCDHW"}


def test_unknown_sizes_infer():
    attrs = {"strides": (1, 1, 2, 2), "pads": (1, 1, 1, 1)}
    assert FORWARD.infer_shape((-1, 3, 9, -1), (8, 3, 3, 3), **attrs) == ((-1, 8, 5, -1),)
    assert FORWARD.infer_shape((-2,), (8, 3, 3, 3), **attrs) == ((-1, 8, -1, -1),)
    assert INPUT.infer_shape((5,), (-2,), (-2,), **DEEP) == ((-1,) * 5,)
    assert FILTER.infer_shape((-2,), [8, 3, 1, 3, 3], (-2,), **DEEP) == ((8, 3, 1, 3, 3),)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("SPECIFIC", [100, 210, 321, 32]),
        ("VALID", [321]),
        ("SAME", [210, 321, 32]),
        ("SAME_LOWER", [210, 321, 32]),
    ],
)
def test_pad_modes_of_an_odd_filter(mode, expected):
    x, filter = np.float32([[[[1, 2, 3]]]]), np.float32([[[[1, 10, 100]]]])
    (y,) = FORWARD(x, filter, strides=(1, 1, 1, 1), pads=(0, 0, 2, 1), pad_mode=mode)
    assert y.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("mode", "expected"), [("SAME_UPPER", [21, 32, 3]), ("SAME_LOWER", [10, 21, 32])]
)
def test_the_side_of_an_odd_padding(mode, expected):
    x, filter = np.float32([[[[1, 2, 3]]]]), np.float32([[[[1, 10]]]])
    assert FORWARD(x, filter, strides=(1, 1, 1, 1), pad_mode=mode)[0].ravel().tolist() == expected


@pytest.mark.parametrize(
    ("x", "filter", "dy", "pads", "message"),
    [
        ((1, 1, 2, 4, 4), (1, 1, 1, 1, 1), (1, 1, 2, 4, 4), 0, "only a depth of 1"),
        ((1, 1, 1, 4, 4), (1, 1, 3, 1, 1), (1, 1, 1, 4, 4), 0, "only a depth of 1"),
        ((1, 1, 1, 4, 4), (1, 1, 1, 1, 1), (1, 1, 1, 6, 6), 1, "only a depth of 1"),
        ((1, 1, 1, 4, 4), (1, 1, 1, 3, 3), (1, 1, 1, 4, 4), 0, r"result, \(1, 1, 1, 2, 2\)"),
    ],
)
def test_gradients_refuse(x, filter, dy, pads, message):
    attrs, dy = DEEP | {"pads": (pads,) * 6}, np.ones(dy, "f4")
    with pytest.raises(ascops.AscopsError, match=message):
        INPUT(list(x), np.ones(filter, "f4"), dy, **attrs)
    with pytest.raises(ascops.AscopsError, match=message):
        FILTER(np.ones(x, "f4"), list(filter), dy, **attrs)


@pytest.mark.parametrize(
    ("grad", "weight", "message"),
    [
        ((1, 2, 4, 4), (2, 3, 3, 3), r"grad must .* \(1, 2, 3, 3\): grad is \(1, 2, 4, 4\)"),
        ((1, 2, 3, 3), (2, 4, 3, 3), r"channels of weight: input is \(1, 3, 5, 5\) as NCHW"),
    ],
)
def test_a_front_function_shows_its_callers_shapes(grad, weight, message):
    with pytest.raises(ascops.ShapeError, match=message):
        conv2d_grad(*(np.ones(shape, "f4") for shape in (grad, (1, 3, 5, 5), weight)))

import numpy as np
import pytest
import torch

import ascops
from ascops import FLOATS
from ascops_conv import deform_conv2d
from ascops_conv._shared.grid_sample import grid_sample
from ascops_devkit.testing import Cancellation, stat_rel_err

forward, backward = ascops.get("DeformableOffsets"), ascops.get("DeformableOffsetsGrad")

GEOMETRIES = [
    {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1), "ksize": (3, 3)},
    {"strides": (1, 3, 1, 1), "pads": (0, 0, 0, 0), "ksize": (1, 1), "deformable_groups": 12},
    {
        "strides": (1, 1, 2, 1),
        "pads": (0, 3, 2, 1),
        "ksize": (2, 3),
        "dilations": (1, 3, 2, 1),
        "deformable_groups": 3,
    },
]


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def double(array):
    return torch.from_numpy(array.astype(np.float64)).requires_grad_()


def assert_agrees(ours, theirs):
    # The data is standard normal, so the terms of a sum are of about the largest result's size.
    expected = theirs.detach().numpy()
    comparison = stat_rel_err(ours, expected, Cancellation(np.abs(expected).max()))
    assert comparison, comparison


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("attrs", GEOMETRIES)
def test_sampling_and_its_gradients_match_grid_sample(attrs, dtype):
    x = normal((2, 9, 11, 12), dtype)
    _, shape = backward.infer_shape((-2,), x.shape, (-2,), **attrs)
    # Off the whole coordinates, where grid_sample's rounding picks the side of the derivative.
    offsets = ((np.floor(16 * normal(shape)) + 0.5) / 8).astype(dtype)
    leaves = double(x), double(offsets)
    expected = grid_sample(torch, *leaves, **attrs)
    (y,) = forward(x, offsets, **attrs)
    assert_agrees(y, expected)

    grad = normal(y.shape, dtype)
    gradients = torch.autograd.grad(expected, leaves, double(grad))
    for ours, theirs in zip(backward(grad, x, offsets, **attrs), gradients, strict=True):
        assert_agrees(ours, theirs)


def test_gradients_at_whole_coordinates_differ_only_at_minus_one():
    attrs = GEOMETRIES[0]
    x, grad = normal((1, 4, 4, 3)), normal((1, 12, 12, 3))  # Dividing by 4 is exact.
    offsets = np.zeros((1, 4, 4, 27), np.float32)
    offsets[..., 18:] = 1
    leaf = double(offsets)
    (theirs,) = torch.autograd.grad(
        grid_sample(torch, double(x), leaf, **attrs), leaf, double(grad)
    )
    _, ours = backward(grad, x, offsets, **attrs)
    assert_agrees(ours[:, 1:, 1:], theirs[:, 1:, 1:])
    above = (0, 0, 2, 9 + 1)  # The y offset of the top middle tap of a pixel in the first row.
    assert ours[above] == 0
    assert theirs[above] != 0


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("groups", [1, 2])
def test_without_offsets_it_is_conv2d(dtype, groups):
    x, weight, bias = (normal(s, dtype) for s in [(2, 8, 9, 11), (6, 8 // groups, 3, 2), (6,)])
    steps = ((2, 1), (1, 2), (1, 3))
    expected = torch.nn.functional.conv2d(*map(double, (x, weight, bias)), *steps, groups)
    offset = np.zeros((2, 12, *expected.shape[2:]), dtype)
    assert_agrees(deform_conv2d(x, offset, weight, bias, *steps), expected)

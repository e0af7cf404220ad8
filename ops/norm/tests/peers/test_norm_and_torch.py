import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional

import ascops
from ascops import FLOATS
from ascops_devkit.testing import Cancellation, stat_rel_err
from ascops_norm import bn_infer, cast, rms_norm

ROWS = pytest.mark.parametrize(
    ("shape", "axes"), [((70, 31), 1), ((2, 3, 8, 16), 2), ((3, 4099), 1), ((2, 100_000), 1)]
)


def normal(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def double(array):
    return torch.from_numpy(array.astype(np.float64)).requires_grad_()


def assert_agrees(ours, theirs, *, subtracts=False):
    expected = theirs.detach().numpy()
    # The data is standard normal, so the terms of a sum are of about the largest result's size.
    allowance = Cancellation(np.abs(expected).max()) if subtracts else None
    comparison = stat_rel_err(ours, expected, allowance)
    assert comparison, comparison


@ROWS
@pytest.mark.parametrize("dtype", FLOATS)
def test_rms_norm_and_its_gradients(shape, axes, dtype):
    x, gamma, dy = normal(shape, dtype), normal(shape[-axes:], dtype, 1), normal(shape, dtype, 2)
    leaves = double(x), double(gamma)
    expected = functional.rms_norm(leaves[0], gamma.shape, leaves[1], 1e-3)
    assert_agrees(rms_norm(x, gamma, 1e-3), expected)

    _, rstd = ascops.get("RmsNorm")(x, gamma, epsilon=1e-3)
    gradients = ascops.get("RmsNormGrad")(dy, x, rstd, gamma)
    for ours, theirs in zip(
        gradients, torch.autograd.grad(expected, leaves, double(dy)), strict=True
    ):
        assert_agrees(ours, theirs, subtracts=True)


@ROWS
@pytest.mark.parametrize("dtype", FLOATS)
def test_add_rms_norm(shape, axes, dtype):
    x1, x2, gamma = normal(shape, dtype), normal(shape, dtype, 1), normal(shape[-axes:], dtype, 2)
    y, _, x = ascops.get("AddRmsNorm")(x1, x2, gamma, epsilon=1e-3)
    total = double(x1) + double(x2)
    assert_agrees(x, total)
    assert_agrees(y, functional.rms_norm(total, gamma.shape, double(gamma), 1e-3))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("format", ["NCHW", "NHWC", "NCDHW", "NDHWC"])
def test_bn_infer(format, dtype):
    x = normal((2, 5, 7, 3, 19)[-len(format) :], dtype)
    axis = format.index("C")
    scale, offset, mean, deviation = normal((4, x.shape[axis]), seed=1)
    variance = deviation**2 + 0.5
    parameters = [double(p).detach() for p in (mean, variance, scale, offset)]
    expected = functional.batch_norm(double(x).movedim(axis, 1), *parameters, False, 0.0, 1e-3)
    ours = bn_infer(x, scale, offset, mean, variance, epsilon=1e-3, format=format)
    assert_agrees(ours, expected.movedim(1, axis), subtracts=True)


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(FLOATS, 2)), ids=str)
def test_cast_gives_the_same_bits(source, target):
    """On every 16-bit pattern. A float32 has one as its upper half, over a tie or near one."""
    bits = np.arange(1 << 16, dtype=np.uint16)
    if source.itemsize == 4:
        lower = np.array([0, 0xFFF, 0x1000, 0x1001, 0x3000, 0x7FFF, 0x8000, 0x8001], np.uint32)
        bits = bits.astype(np.uint32)[:, None] << 16 | lower
    tensor = torch.from_numpy(bits).view(getattr(torch, source.name))
    expected = tensor.to(getattr(torch, target.name)).float().numpy()
    actual = cast(bits.view(source), target).astype(np.float32)
    np.testing.assert_array_equal(actual, expected)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))

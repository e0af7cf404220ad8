import dataclasses

import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_norm import rms_norm_grad

op, forward = ascops.get("RmsNormGrad"), ascops.get("RmsNorm")
SHAPES = {"short_rows": (900, 50), "whole_rows": (37, 4099), "split_rows": (3, 70_001)}


def operands(shape, dtype=np.float32):
    dy, x, weights = np.random.default_rng(shape).standard_normal((3, *shape)).astype(dtype)
    return dy, x, forward(x, weights[0])[1], weights[0]


def test_inference():
    for rstd in ((2, -1), (2, 3, 1), (-2,)):
        assert op.infer_shape((2, -1, 8), (-1, 3, 8), rstd, (-1,)) == ((2, 3, 8), (8,))
    assert op.infer_shape((-1, 8), (-1, 8), (5,), (8,)) == ((5, 8), (8,))
    assert op.infer_dtype("float16", "float16", "float32", "float16") == (np.float16, np.float32)
    with pytest.raises(ascops.ShapeError, match=r"\(2, 3\) or \(2, 3, 1\): rstd is \(6,\)"):
        op.infer_shape((2, 3, 8), (2, 3, 8), (6,), (8,))


@pytest.mark.parametrize("platform", ["host", "ascend910b", "ascend950"])
@pytest.mark.parametrize("cols", [64, 4096, 1 << 22])
def test_the_workspace_is_small_and_every_core_works(platform, cols):
    x, rstd = TensorDesc((4096, cols), "float16"), TensorDesc((4096,), "float32")
    plan = op.tiling(x, x, rstd, TensorDesc((cols,), "float16"), platform=platform)
    assert plan.workspace_bytes <= x.nbytes // 32
    assert plan.cores == plan.platform.cores or (platform, cols) == ("host", 64)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(("variant", "shape"), SHAPES.items())
def test_variants(isa, dtype, variant, shape):
    inputs = operands(shape, dtype)
    assert op.tiling(*inputs).variant == variant
    assert_matches_reference(op, *inputs)


def test_it_is_the_derivative_of_the_forward():
    dy, x, rstd, gamma = operands((3, 5))
    gradients = rms_norm_grad(dy, x, rstd, gamma)
    for array, gradient in zip((x, gamma), gradients, strict=True):
        for index in np.ndindex(array.shape):
            centre, losses = array[index], []
            for step in (2**-8, -(2**-8)):
                array[index] = centre + step
                losses.append(np.sum(dy * forward.reference(x, gamma)[0]))
            array[index] = centre
            assert gradient[index] == pytest.approx((losses[0] - losses[1]) * 2**7, abs=1e-3)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_results_ignore_threads_and_may_overwrite_dy(shape):
    dy, *rest = operands(shape)
    dx, dgamma = op(dy, *rest)
    with ascops.using(ascops.CpuBackend(threads=5)):
        np.testing.assert_array_equal(op(dy, *rest, out=(dy, None))[1], dgamma)
    np.testing.assert_array_equal(dy, dx)


def test_no_rows_give_a_zero_dgamma():
    empty, dgamma = np.ones((0, 300), np.float32), np.ones(300, np.float32)
    op(empty, empty, empty[:, 0], dgamma.copy(), out=(None, dgamma))
    assert not dgamma.any()


def one_core(**changes):
    return ascops.using(platform=dataclasses.replace(ascops.platform("host"), cores=1, **changes))


@pytest.mark.parametrize(
    ("variant", "shape", "ub_bytes"),
    [
        ("short_rows", (1 << 21, 2), 1 << 18),
        ("whole_rows", (1 << 15, 256), 1 << 18),
        ("split_rows", (1 << 14, 256), 14_336),
    ],
)
def test_dgamma_of_many_equal_rows_keeps_its_accuracy(variant, shape, ub_bytes):
    x, rstd = np.full(shape, 1.1, np.float32), np.ones(shape[0], np.float32)
    with one_core(ub_bytes=ub_bytes):
        assert op.tiling(x, x, rstd, x[0]).variant == variant
        _, dgamma = rms_norm_grad(x, x, rstd, x[0])
    np.testing.assert_allclose(dgamma, shape[0] * float(x[0, 0]) ** 2, rtol=2e-6)


def test_the_mean_along_a_row_of_many_segments_keeps_its_accuracy():
    x = np.full((1, 1 << 22), 1.1, np.float32)
    with one_core(ub_bytes=14_336):
        dx, _ = rms_norm_grad(x, x, np.full(1, 2, np.float32), x[0])
    np.testing.assert_allclose(dx, 2 * 1.21 * (1 - 2.2**2), rtol=3e-6)


def test_a_long_sum_that_is_infinite_or_overflows_stays_infinite():
    dy, ones = np.ones((2, 1000, 64), np.float32)
    dy[3, :2], dy[:, 2], dy[:2, 3] = (np.inf, -np.inf), 3e38, (np.inf, -np.inf)
    with one_core():
        _, dgamma = rms_norm_grad(dy, ones, ones[:, 0], ones[0])
    np.testing.assert_array_equal(dgamma[:5], [np.inf, -np.inf, np.inf, np.nan, 1000])

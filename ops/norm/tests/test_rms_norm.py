import dataclasses
import tracemalloc

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_norm import rms_norm

op = ascops.get("RmsNorm")
SHAPES = {"short_rows": (700, 100), "whole_rows": (70, 2000), "split_rows": (3, 100_000)}


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize(
    ("x", "gamma", "y", "rstd"),
    [
        ((8, -1, 4096), (4096,), (8, -1, 4096), (8, -1, 1)),
        ((2, 3, -1, 16), (8, -1), (2, 3, 8, 16), (2, 3, 1, 1)),
        ((5,), (5,), (5,), (1,)),
        ((0, 5), (5,), (0, 5), (0, 1)),
        ((-2,), (5,), (-2,), (-2,)),
        ((4, 5), (-2,), (4, 5), (-2,)),
    ],
)
def test_infer_shape(x, gamma, y, rstd):
    assert op.infer_shape(x, gamma) == (y, rstd)


@pytest.mark.parametrize(
    ("x", "gamma", "rule"),
    [
        ((8, 4096), (512,), "gamma must match the last axes of x"),
        ((4,), (1, 4), "gamma must match the last axes of x"),
        ((4,), (), "x and gamma must have an axis"),
        ((3, 0), (0,), "an empty row has no mean"),
    ],
)
def test_bad_shapes(x, gamma, rule):
    with pytest.raises(ascops.ShapeError) as caught:
        op.infer_shape(x, gamma)
    assert str(caught.value) == f"[RmsNorm] {rule}: gamma is {gamma}, x is {x}"


def test_infer_dtype():
    assert op.infer_dtype("float16", "float32") == (np.float16, np.float32)
    for x, gamma in (("float16", "bfloat16"), ("float32", "float16")):
        with pytest.raises(ascops.DTypeError, match=f"gamma is {gamma}, x is {x}"):
            op.infer_dtype(x, gamma)


@pytest.mark.parametrize("platform", ["host", "ascend910b", "ascend950"])
@pytest.mark.parametrize(
    ("shape", "variant"),
    [
        ((1 << 20, 48), "short_rows"),
        ((1 << 20, 4096), "whole_rows"),
        ((1, 1 << 32), "split_rows"),
    ],
)
def test_each_variant_uses_every_core(platform, shape, variant):
    x, gamma = TensorDesc(shape, "float16"), TensorDesc(shape[1:], "float32")
    plan = op.tiling(x, gamma, platform=platform)
    assert (plan.variant, plan.cores) == (variant, plan.platform.cores)


def test_a_ub_too_small_for_any_tile_gives_both_sizes():
    tiny = dataclasses.replace(ascops.platform("ascend910b"), ub_bytes=512)
    with pytest.raises(ascops.TilingError, match=r"needs \d+ bytes of UB, .* has 512 available"):
        op.tiling(normal((4, 4096)), normal(4096), platform=tiny)


def test_known_values(isa):
    y, rstd = op(np.array([[3, 4], [0, 0]], np.float32), np.array([2, -1], np.float32), epsilon=3.5)
    np.testing.assert_allclose(rstd, [[0.25], [3.5**-0.5]], rtol=1e-6)
    np.testing.assert_allclose(y, [[1.5, -1], [0, 0]], rtol=1e-6)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("cols", [1, 31, 32, 33, 64, 65, 256, 257, 4099])
def test_widths(isa, dtype, cols):
    for gamma in (dtype, np.float32):
        assert_matches_reference(op, normal((19, cols), dtype), normal(cols, gamma))


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
def test_narrow_rows_are_the_same_in_any_batch_and_with_gaps(isa, dtype):
    """A CPU turns them in blocks of up to 16 by 8, whose edges fall anywhere."""
    for cols in range(1, 35):
        wide, gamma = normal((3, 30, cols + 1), dtype), normal(cols, dtype)
        x = wide[..., :cols].copy()
        assert_matches_reference(op, x, gamma)
        y = rms_norm(x, gamma)
        for rows in (1, 7, 8, 15, 17, 29):
            np.testing.assert_array_equal(rms_norm(x[0, :rows], gamma), y[0, :rows])
            np.testing.assert_array_equal(rms_norm(x[:, :rows], gamma), y[:, :rows])
            np.testing.assert_array_equal(rms_norm(wide[:, :rows, :cols], gamma), y[:, :rows])


def test_a_short_row_of_equal_values_keeps_its_accuracy(isa):
    """A running sum of equal terms rounds the same way each time."""
    x = np.linspace(1, 2, 500, dtype=np.float32)[:, None].repeat(255, axis=1)
    rstd = op(x, np.ones(255, np.float32), epsilon=0)[1]
    np.testing.assert_allclose(rstd, 1 / x[:, :1].astype(float), rtol=2**-21)


@pytest.mark.parametrize("extra", [-1, 0, 1])
def test_a_split_row_that_ends_at_a_tile(isa, extra):
    cols = 131_072 + extra
    x, gamma = normal((2, cols)), normal(cols)
    assert 131_072 % op.tiling(x, gamma).launches[1].tiling["tile"] == 0
    assert op.tiling(x, gamma).variant == "split_rows"
    assert_matches_reference(op, x, gamma)


@pytest.mark.parametrize("rank", range(1, 9))
def test_every_rank_and_several_axes(rank):
    x = normal((2, 3, 1, 2, 2, 3, 8, 16)[-rank:])
    for axes in range(1, rank + 1):
        assert_matches_reference(op, x, normal(x.shape[-axes:]))


def test_the_side_output_and_its_buffer():
    x, gamma = normal((3, 4, 5, 64), np.float16), normal(64, np.float16)
    _, rstd = op(x, gamma)
    assert (rstd.shape, rstd.dtype) == ((3, 4, 5, 1), np.float32)
    with pytest.raises(ascops.ShapeError, match=r"rstd must have shape \(3, 4, 5, 1\)"):
        op(x, gamma, out=(None, np.empty((3, 4, 1), np.float32)))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_row_of_zeros_or_with_infinity_stays_in_its_row(isa, shape):
    x, gamma = normal(shape, np.float16), np.ones(shape[1], np.float16)
    clean = rms_norm(x, gamma)
    x[0], x[1, 5] = 0, np.inf
    y = rms_norm(x, gamma)
    assert not y[0].any()
    assert np.isnan(y[1, 5])
    assert np.count_nonzero(y[1]) == 1
    np.testing.assert_array_equal(y[2:], clean[2:])


@pytest.mark.parametrize(("variant", "shape"), SHAPES.items())
def test_results_ignore_threads_and_may_overwrite_x(variant, shape):
    x, gamma = normal(shape), normal(shape[1])
    assert op.tiling(x, gamma).variant == variant
    expected = rms_norm(x, gamma)
    for threads in (1, 5):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            y = x.copy()
            assert rms_norm(y, gamma, out=y) is y
        np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(
    ("size", "epsilon"), [(3e30, 1e-6), (6e37, 1e-6), (1e18, 1e38), (1e-30, 0), (1e-20, 1e-40)]
)
def test_rows_whose_squares_leave_the_range_of_float32(isa, dtype, shape, size, epsilon):
    x, gamma = normal(shape, dtype), normal(shape[1], dtype)
    plain = rms_norm(x, gamma, epsilon)
    x[0], x[1] = size, x[1].astype(np.float64) * size
    assert_matches_reference(op, x, gamma, epsilon=epsilon)
    y, rstd = op(x, gamma, epsilon=epsilon)
    np.testing.assert_allclose(rstd, op.reference(x, gamma, epsilon=epsilon)[1], rtol=1e-5)
    np.testing.assert_array_equal(y[2:], plain[2:])
    np.testing.assert_array_equal(rms_norm(x, gamma, epsilon, out=x), y)


@pytest.mark.parametrize("cols", [4, 2000, 100_000])
def test_one_huge_value_subnormal_values_and_a_nan_beside_them(isa, cols):
    x = np.ones((3, cols), np.float32)
    x[0, -1], x[1], x[2, 0] = 3e38, 1e-44, np.nan
    y = rms_norm(x, np.ones(cols, np.float32), 0)
    np.testing.assert_allclose(y[0, -1], cols**0.5, rtol=1e-6)
    np.testing.assert_allclose(y[1], 1, rtol=1e-6)
    assert np.isnan(y[2]).all()


def test_a_very_long_row_of_equal_values_keeps_its_accuracy():
    x = np.full(1 << 24, 1.1, np.float32)
    np.testing.assert_allclose(op(x, x, epsilon=0)[1], 1 / 1.1, rtol=2e-6)


@pytest.mark.parametrize(
    ("shape", "strides"),
    [
        ((2, 2, 4), (12, 8, 1)),
        ((16, 2048), (4096, 1)),
        ((4, 4, 2048), (2048, 8192, 1)),
        ((4, 4, 2048), (16384, 4096, 1)),
        ((5, 7, 24), (24, 0, 1)),
        ((3, 1, 2, 40_000), (40_001, 7, 130_000, 1)),
    ],
)
def test_strided_rows_are_read_where_they_lie_with_a_weight_of_the_other_half(isa, shape, strides):
    x = np.lib.stride_tricks.as_strided(
        normal(1 << 18, np.float16), shape, [2 * s for s in strides]
    )
    weight = normal(shape[-1], bfloat16)
    assert op.tiling(x, weight.astype(np.float32)).inputs["x"].strides == strides
    y = rms_norm(x, weight)
    assert y.dtype == np.float16
    np.testing.assert_array_equal(y, op(x.copy(), weight.astype(np.float32))[0])


def test_other_strides_are_copied():
    for x in (normal((4, 6, 8, 64))[:3, :5, :7], normal((4, 128))[:, ::2], normal((4, 64))[::-1]):
        assert op.tiling(x, normal(64)).inputs["x"].strides is None
        np.testing.assert_array_equal(rms_norm(x, normal(64)), rms_norm(x.copy(), normal(64)))


@pytest.mark.parametrize("cols", [64, 4096, 1 << 17])
def test_a_call_allocates_only_its_outputs_and_workspace(cols):
    x, gamma = normal((4, (1 << 18) // cols, cols)).transpose(1, 0, 2), normal(cols)
    op(x, gamma)
    tracemalloc.start()
    y, rstd = op(x, gamma)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= y.nbytes + rstd.nbytes + op.tiling(x, gamma).workspace_bytes + 10_000


def test_an_empty_batch_and_a_negative_epsilon():
    y, rstd = op(np.ones((0, 8), np.float32), normal(8))
    assert (y.shape, rstd.shape) == ((0, 8), (0, 1))
    # As in PyTorch, epsilon may be negative.
    assert rms_norm(np.full(1, 2, "f4"), np.ones(1, "f4"), epsilon=-3.0) == 2
    with pytest.raises(ascops.ArgumentError, match="finite in float32: epsilon is inf"):
        rms_norm(normal((2, 8)), normal(8), epsilon=np.inf)


@pytest.mark.large
def test_offsets_past_two_to_the_31():
    x = np.ones(((1 << 19) + 2, 4096), np.float16)
    x[-1] = normal(4096)
    expected = rms_norm(x[-1], x[0])
    rms_norm(x, x[0].copy(), out=x)
    np.testing.assert_array_equal(x[-1], expected)

import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_norm import bn_infer

op = ascops.get("BNInfer")


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def parameters(channels):
    scale, offset, mean, root = normal((4, channels))
    return scale, offset, mean, root * root


@pytest.mark.parametrize(
    ("format", "x", "channels", "y"),
    [
        ("ND", (-1, -1), 3, (-1, 3)),
        ("NCHW", (2, 3, -1, 5), -1, (2, 3, -1, 5)),
        ("NDHWC", (2, 3, 4, 5, -1), 7, (2, 3, 4, 5, 7)),
        ("NC1HWC0", (2, -1, 4, 5, 16), 17, (2, 2, 4, 5, 16)),
        ("NHWC", (-2,), 3, (-2,)),
    ],
)
def test_infer_shape(format, x, channels, y):
    assert op.infer_shape(x, (-2,), (-1,), (channels,), (-1,), format=format) == (y,)


@pytest.mark.parametrize(
    ("format", "x", "variance", "message"),
    [
        ("ND", (3,), (3,), "ND x must have rank 2, 3"),
        ("NCHW", (1, 3, 4), (3,), "NCHW x must have rank 4"),
        ("NHWC", (1, 3, 4, 4), (3,), r"axis 3 .*: x is \(1, 3, 4, 4\), scale is \(3,\)"),
        ("NC1HWC0", (1, 2, 4, 4, 16), (3,), r"C1 = ceil\(C / C0\)"),
        ("NC1HWC0", (1, 1, 4, 4, 0), (3,), "C0 must be 1 or more"),
        ("ND", (2, 3), (4,), r"variance is \(4,\), scale is \(3,\)"),
        ("ND", (2, 3), (1, 3), "variance must have rank 1"),
    ],
)
def test_bad_shapes(format, x, variance, message):
    with pytest.raises(ascops.ShapeError, match=message):
        op.infer_shape(x, (3,), (3,), (3,), variance, format=format)


def test_parameters_are_float32_and_epsilon_is_required():
    assert op.infer_dtype("float16", *["float32"] * 4) == (np.float16,)
    with pytest.raises(ascops.DTypeError, match="scale must be float32: scale is float16"):
        op.infer_dtype(*["float16"] * 5)
    with pytest.raises(ascops.ArgumentError, match="the attribute epsilon is required"):
        op(normal((2, 3)), *parameters(3))


@pytest.mark.parametrize("platform", ["host", "ascend910b", "ascend950"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_channels_last_never_exceeds_ub(platform, dtype):
    variants = set()
    for channels in (3, 127, 129, 4097, 8191, 8193, 47_104, 100_000, 1 << 24):
        x, each = TensorDesc((64, 8, 8, channels), dtype), TensorDesc((channels,), "float32")
        plan = op.tiling(x, *[each] * 4, epsilon=0.0, format="NHWC", platform=platform)
        assert plan.ub_bytes <= plan.platform.ub_bytes
        variants.add(plan.variant)
    assert variants == {"channels_last", "split_channels"}


def test_known_values(isa):
    x = np.array([[5, 5], [1, -1]], np.float32)
    scale, offset, mean, variance = np.array([[2, 3], [10, 20], [1, 2], [3, 8]], np.float32)
    y = bn_infer(x, scale, offset, mean, variance, epsilon=1.0)
    assert y.tolist() == [[14, 23], [10, 17]]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(
    ("format", "shape", "channels"),
    [
        ("ND", (5, 33), 33),
        ("ND", (2, 130, 3), 130),
        ("NCHW", (3, 5, 31, 33), 5),
        ("NCHW", (3, 5, 1, 1), 5),
        ("NCDHW", (2, 3, 4, 5, 6), 3),
        ("NHWC", (2, 40, 41, 3), 3),
        ("NHWC", (2, 4, 5, 1), 1),
        ("NDHWC", (2, 3, 4, 5, 131), 131),
        ("NC1HWC0", (2, 3, 9, 7, 16), 35),
    ],
)
def test_formats(isa, dtype, format, shape, channels):
    x = normal(shape, dtype)
    assert_matches_reference(op, x, *parameters(channels), epsilon=1e-5, format=format)


@pytest.mark.parametrize("channels", [3, 100_000])
def test_layouts_give_the_same_bits(isa, channels):
    x, each = normal((2, channels, 3, 5), np.float16), parameters(channels)
    first = bn_infer(x, *each, epsilon=1e-5, format="NCHW")
    last = bn_infer(x.transpose(0, 2, 3, 1), *each, epsilon=1e-5, format="NHWC")
    np.testing.assert_array_equal(last.transpose(0, 3, 1, 2), first)


def test_padding_channels_come_out_zero_whatever_they_held(isa):
    x = normal((2, 2, 5, 5, 16))
    x[:, 1, :, :, 3:] = np.nan
    y = bn_infer(x, *parameters(19), epsilon=1e-5, format="NC1HWC0")
    assert not y[:, 1, :, :, 3:].any()
    assert np.count_nonzero(y) == 2 * 19 * 25


def test_a_large_mean_cancels_no_digits(isa):
    x = np.float32(1e6) + np.arange(8, dtype=np.float32).reshape(1, 1, 8)
    scale, offset, mean, variance = np.array([[0.1], [0], [1e6], [1]], np.float32)
    y = bn_infer(x, scale, offset, mean, variance, epsilon=0.0)
    np.testing.assert_allclose(y.ravel(), 0.1 * np.arange(8), rtol=1e-6)


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize(
    ("format", "shape"),
    [
        ("NCHW", (2, 700, 7, 7)),
        ("NCHW", (2, 300, 1, 3)),
        ("NCHW", (2, 200, 14, 14)),
        ("NHWC", (2, 7, 7, 515)),
    ],
)
def test_in_place_where_steps_run_on_into_the_next_row(backend, format, shape):
    x, each = normal(shape), parameters(shape[format.index("C")])
    expected = op.reference(x, *each, epsilon=0.1, format=format)[0]
    with ascops.using(backend, "host"):
        bn_infer(x, *each, epsilon=0.1, format=format, out=x)
    np.testing.assert_allclose(x, expected, rtol=1e-5, atol=1e-5)


def test_in_place_and_empty():
    x = normal((4, 3, 50, 50))
    expected = bn_infer(x, *parameters(3), epsilon=1e-5)
    assert bn_infer(x, *parameters(3), epsilon=1e-5, out=x) is x
    np.testing.assert_array_equal(x, expected)
    assert bn_infer(x[:0], *parameters(3), epsilon=1e-5).shape == (0, 3, 50, 50)


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 7), (2, 3, 200)])
@pytest.mark.parametrize(
    ("x", "scale", "mean", "variance", "epsilon"),
    [
        (1e-30, 1e30, 0, 1e-20, 0),  # The factor overflows.
        (1e20, 1e30, 1e20, 1e-20, 0),
        (2e20, -1e30, 1e20, 1e-20, 0),
        (1e38, 1e-30, 0, 1e30, 0),  # It vanishes.
        (np.inf, 1e-38, 0, 1e30, 0),
        (3e38, 1e-5, -3e38, 1, 0),  # x - mean overflows.
        (3e38, 0, -3e38, 1, 0),
        (1, 1, 0, 3e38, 3e38),  # So does the sum under the root.
        (1, 1, 0, 1e-44, 0),
    ],
)
def test_steps_that_leave_the_range_of_float32(isa, shape, x, scale, mean, variance, epsilon):
    xs, given = normal(shape), parameters(3)
    plain = bn_infer(xs, *given, epsilon=epsilon)
    xs[:, 1] = x
    for array, value in zip(given, (scale, 0, mean, variance), strict=True):
        array[1] = value
    y = bn_infer(xs, *given, epsilon=epsilon)
    with np.errstate(over="ignore"):
        expected = op.reference(xs, *given, epsilon=epsilon)[0].astype(np.float32)
    np.testing.assert_allclose(y[:, 1], expected[:, 1], rtol=1e-6)
    if not epsilon:
        np.testing.assert_array_equal(y[:, ::2], plain[:, ::2])


def test_an_infinite_offset_outweighs_a_product_that_overflows(isa):
    scale, offset, mean, variance = np.float32([[3e38], [-np.inf], [0], [1]])
    y = bn_infer(np.float32([[9], [-9], [np.inf]]), scale, offset, mean, variance, epsilon=0)
    np.testing.assert_array_equal(y.ravel(), [-np.inf, -np.inf, np.nan])


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
def test_a_subnormal_scale_over_no_variance_is_infinite(chip):
    scale, offset, mean, variance = np.float32([[-5e-39], [1], [0], [0]])
    with ascops.using("checked", chip):
        y = bn_infer(np.float32([[9], [-9], [0]]), scale, offset, mean, variance, epsilon=0)
    np.testing.assert_array_equal(y.ravel(), [-np.inf, np.inf, np.nan])

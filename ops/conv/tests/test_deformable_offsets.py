import dataclasses
import mmap

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, ShapeError, TensorDesc
from ascops_devkit.testing import assert_matches_reference

op = ascops.get("DeformableOffsets")

SAME = {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1), "ksize": (3, 3)}
POINTWISE = {"strides": (1, 1, 1, 1), "pads": (0, 0, 0, 0), "ksize": (1, 1)}


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def sample(image, dx, dy, mask=1.0):
    """The tap of the first pixel of an image of one channel."""
    x = np.array(image, np.float32)[None, :, :, None]
    offsets = np.broadcast_to(np.array([dx, dy, mask], np.float32), (*x.shape[:3], 3))
    return op(x, offsets, **POINTWISE)[0].flat[0]


def untouched_zeros(shape, dtype):
    """Only the pages that are used take memory."""
    memory = mmap.mmap(-1, int(np.prod(shape)) * np.dtype(dtype).itemsize, flags=mmap.MAP_PRIVATE)
    return np.frombuffer(memory, dtype).reshape(shape)


@pytest.mark.parametrize(
    ("x", "offsets", "y"),
    [
        ((2, 5, 6, 4), (2, 5, 6, 27), (2, 15, 18, 4)),
        ((-1, 5, 6, -1), (-1, 5, 6, 27), (-1, 15, 18, -1)),
        ((-1, -1, -1, 4), (2, 5, -1, -1), (2, 15, -1, 4)),
        ((2, 5, 6, 4), (-2,), (2, 15, 18, 4)),
        ((-2,), (2, 5, 6, 27), (2, 15, 18, -1)),
        ((-2,), (-2,), (-1, -1, -1, -1)),
        ((0, 5, 6, 4), (0, 5, 6, 27), (0, 15, 18, 4)),
    ],
)
def test_infer_shape(x, offsets, y):
    assert op.infer_shape(x, offsets, **SAME) == (y,)


@pytest.mark.parametrize(
    "steps",
    [
        {"strides": (1, 2, 3, 1), "dilations": (1, 3, 1, 1)},
        {"strides": (1, 1, 2, 3), "dilations": (1, 1, 3, 1), "data_format": "NCHW"},
    ],
)
def test_data_format_orders_the_steps_and_pads_go_top_bottom_left_right(steps):
    shapes = op.infer_shape((1, 10, 20, 4), (-2,), pads=(0, 2, 7, 0), ksize=(2, 3), **steps)
    assert shapes == ((1, 5 * 2, 9 * 3, 4),)


@pytest.mark.parametrize("dtype", FLOATS)
def test_infer_dtype(dtype):
    assert op.infer_dtype(dtype, dtype) == (dtype,)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"x": (2, 5, 6)}, ShapeError, r"x must have rank 4: x is \(2, 5, 6\)"),
        ({"x": (2, 5, 6, 0)}, ShapeError, "x must be NHWC with 1 to"),
        ({"x": (2, 0, 6, 4), "pads": (2, 2, 1, 1)}, ShapeError, "x's height must be 1 or more"),
        ({"x": (2, 5, 2, 4), "pads": (1, 1, 0, 0)}, ShapeError, "x's width .* it is 2, and 2 with"),
        ({"offsets": (2, 5, 6, 18)}, ShapeError, r"here \(2, 5, 6, 27\): offsets is \(2, 5, 6, 18"),
        ({"offsets": (1, 5, 6, 27)}, ShapeError, "offsets must be"),
        ({"offsets": (2, 6, 5, 27)}, ShapeError, "offsets must be"),
        ({"deformable_groups": 3}, ShapeError, "a multiple of deformable_groups"),
        ({"deformable_groups": 0}, ArgumentError, "deformable_groups must be 1 or more"),
        ({"modulated": False}, ArgumentError, "modulated must be True"),
        ({"strides": (1, 1)}, ArgumentError, "strides must be 4 ints"),
        ({"strides": (1, 0, 1, 1)}, ArgumentError, "strides must be 1 or more"),
        ({"strides": (1, 1, 2, 2)}, ArgumentError, "strides must be 1 on N and C .* NHWC"),
        ({"strides": (1, 2**32 + 1, 1, 1)}, ArgumentError, r"at most 2\^29"),
        ({"dilations": (2, 1, 1, 1)}, ArgumentError, "dilations must be 1 on N and C"),
        ({"pads": (-1, 3, 1, 1)}, ArgumentError, "pads must be 0 or more"),
        ({"pads": (2**32, 1, 1, 1)}, ShapeError, "4294967302 with padding"),
        ({"ksize": (2**15, 2**15)}, ArgumentError, r"kH \* kW must be at most 2\^29"),
        ({"data_format": "HWCN"}, ArgumentError, "data_format must be 'NHWC' or 'NCHW'"),
    ],
)
def test_bad_arguments_are_named(change, error, message):
    attrs = {"x": (2, 5, 6, 4), "offsets": (2, 5, 6, 27), **SAME, **change}
    x, offsets = normal(*attrs.pop("x")), normal(*attrs.pop("offsets"))
    with pytest.raises(error, match=rf"\[DeformableOffsets\] .*{message}"):
        op(x, offsets, **attrs)


def test_mixed_dtypes_are_refused():
    with pytest.raises(ascops.DTypeError, match="offsets must have the dtype of x"):
        op(normal(1, 2, 2, 1, dtype=np.float16), normal(1, 2, 2, 3), **POINTWISE)


@pytest.mark.parametrize("images", [0, 2])
def test_a_chip_without_simt_is_refused(images):
    with pytest.raises(ascops.TilingError, match="needs SIMT, which ascend910b lacks"):
        op.tiling(
            normal(images, 2, 2, 1), normal(images, 2, 2, 3), platform="ascend910b", **POINTWISE
        )


@pytest.mark.parametrize(
    ("platform", "channels", "block"),
    [("host", 64, (1, 1)), ("ascend950", 64, (32, 16)), ("ascend950", 4, (4, 48))],
)
def test_threads_lie_along_channels_and_then_columns(platform, channels, block):
    x, offsets = (TensorDesc((8, 56, 56, c), "float16") for c in (channels, 27))
    launch = op.tiling(x, offsets, platform=platform, **SAME).launches[-1]
    assert launch.cores == 64
    assert (launch.tiling["threads_x"], launch.tiling["threads_y"]) == block
    assert launch.ub_bytes >= len(bytes(launch.tiling))


@pytest.mark.parametrize(
    ("platform", "dtype", "stride", "workspace"),
    [
        ("host", "float16", 1, 4 * 8 * 8 * 4),
        ("host", "float16", 4, 0),
        ("host", "bfloat16", 1, 0),
        ("ascend950", "float16", 1, 0),
    ],
)
def test_a_cpu_widens_float16_only_if_the_copy_is_no_larger_than_y(
    platform, dtype, stride, workspace
):
    x, offsets = (TensorDesc(s, dtype) for s in [(1, 8, 8, 4), (1, 8 // stride, 8 // stride, 27)])
    plan = op.tiling(x, offsets, platform=platform, **SAME | {"strides": (1, stride, stride, 1)})
    assert sum(plan.scratch_bytes.values()) == workspace
    assert plan.variant == ("widened" if workspace else "gather")


def test_too_little_ub_is_reported_in_bytes():
    tiny = dataclasses.replace(ascops.platform("ascend950"), simt_ub_bytes=64)
    with pytest.raises(ascops.TilingError, match=r"needs 40448 bytes of UB, and \w+ has 64"):
        op.tiling(normal(1, 2, 2, 1), normal(1, 2, 2, 3), platform=tiny, **POINTWISE)


@pytest.mark.parametrize(
    ("dx", "dy", "mask", "expected"),
    [
        (1, 0, 1, 2),
        (0, 1, 1, 4),
        (0.5, 0.25, -2, -2 * (0.75 * 1.5 + 0.25 * 6)),
        (-0.25, 0, 1, 0.75),  # Floored, not truncated.
        (1.5, 1.5, 1, 2),
        *((far, 0, 1, 0) for far in (-1, 2, 2**31, -(2**32), 3e38, np.inf, -np.inf, np.nan)),
        *((0, far, 1, 0) for far in (-1, 2, 2**31, -(2**32), 3e38, np.inf, -np.inf, np.nan)),
    ],
)
def test_known_samples(isa, dx, dy, mask, expected):
    assert sample([[1, 2], [4, 8]], dx, dy, mask) == expected


def test_a_corner_outside_is_zero_whatever_the_image_holds(isa):
    assert sample([[np.nan, np.inf], [np.nan, 8]], 1.5, 1.5) == 2
    assert sample([[np.inf, 1], [1, 1]], -0.5, -0.5) == np.inf


def test_small_shifts_keep_their_bits_far_from_the_origin(isa):
    x = np.zeros((1, 1, 100_000, 1), np.float32)
    x[0, 0, ::2] = 1
    for shift in (1e-6, -1e-6, -1e-20):
        offsets = np.broadcast_to(np.array([shift, 0, 1], np.float32), (1, 1, 100_000, 3))
        (y,) = op(x, offsets, **POINTWISE)
        assert y[0, 0, 99_997, 0] == pytest.approx(abs(shift), rel=1e-6, abs=0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_zero_shifts_give_the_masked_windows(isa, dtype):
    x = normal(2, 4, 5, 6, dtype=dtype)
    offsets = np.zeros((2, 4, 5, 3, 2, 3, 3), dtype)
    offsets[:, :, :, 2, 0], offsets[:, :, :, 2, 1] = 1, -2
    (y,) = op(x, offsets.reshape(2, 4, 5, -1), deformable_groups=2, **SAME)
    padded = np.pad(x.astype(np.float32), [(0, 0), (1, 1), (1, 1), (0, 0)]) * np.repeat([1, -2], 3)
    for i, j in np.ndindex(3, 3):
        np.testing.assert_array_equal(
            y[:, i::3, j::3].astype(float), padded[:, i : i + 4, j : j + 5]
        )


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("channels", [1, 7, 31, 32, 33, 4099])
def test_channel_tails(isa, dtype, channels):
    x, offsets = normal(2, 3, 4, channels, dtype=dtype), normal(2, 3, 4, 27, dtype=dtype)
    assert_matches_reference(op, x, offsets, **SAME)


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize(("width", "groups"), [(101, 1), (2, 61)], ids=["columns", "taps"])
def test_a_row_is_cut_into_blocks(backend, width, groups):
    x, offsets = normal(2, 2, width, 2 * groups), normal(2, 2, width, 27 * groups)
    attrs = SAME | {"deformable_groups": groups}
    with ascops.using(backend):
        assert op.tiling(x, offsets, **attrs).launches[0].tiling["row_blocks"] > 2
        assert_matches_reference(op, x, offsets, **attrs)


def test_a_full_block_of_the_chip():
    one_core = dataclasses.replace(ascops.platform("ascend950"), cores=1)
    x, offsets = normal(1, 2, 17, 33), normal(1, 2, 17, 27)
    assert op.tiling(x, offsets, platform=one_core, **SAME).launches[0].threads == 512
    with ascops.using("checked", one_core):
        assert_matches_reference(op, x, offsets, **SAME)


def test_offsets_beyond_32_bits():
    side, channels = 1 << 13, 17
    x = untouched_zeros((2, side, side, channels), np.float16)
    assert x.size > 1 << 31
    x[1, -2:, -2:] = normal(2, 2, channels)
    step = side - 2
    offsets = np.full((2, 2, 2, 3), 0.5, np.float16)
    (y,) = op(x, offsets, **POINTWISE | {"strides": (1, step, step, 1)})
    expected = x[1, -2:, -2:].astype(np.float64).mean(axis=(0, 1)) / 2
    np.testing.assert_array_equal(y[1, 1, 1], expected.astype(np.float16))
    assert not y.reshape(8, -1)[:7].any()


def test_strided_offsets_beyond_32_bits():
    x, dense = normal(1, 2, 2, 1, dtype=np.float16), normal(1, 2, 2, 3, dtype=np.float16)
    offsets = untouched_zeros((3, 1, 2, (1 << 29) + 2), np.float16)[..., :2].transpose(1, 2, 3, 0)
    offsets[...] = dense
    (launch,) = op.tiling(x, offsets, **POINTWISE).launches
    assert max(launch.tiling["planes"]) > 1 << 31
    np.testing.assert_array_equal(op(x, offsets, **POINTWISE), op(x, dense, **POINTWISE))


@pytest.mark.large
def test_an_output_beyond_32_bits():
    x = normal(1, 64, 64, 1 << 13, dtype=np.float16)
    offsets = np.zeros((1, 64, 64, 3, 81), np.float16)
    offsets[..., 2, :] = 1
    (y,) = op(x, offsets.reshape(1, 64, 64, -1), **SAME | {"ksize": (9, 9), "pads": (4,) * 4})
    assert y.size > 1 << 31
    np.testing.assert_array_equal(y[:, 4::9, 4::9], x)

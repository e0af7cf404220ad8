import dataclasses

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ShapeError, TensorDesc
from ascops_devkit.testing import assert_matches_reference

op = ascops.get("DeformableOffsetsGrad")
forward = ascops.get("DeformableOffsets")

SAME = {"strides": (1, 1, 1, 1), "pads": (1, 1, 1, 1), "ksize": (3, 3)}
POINTWISE = {"strides": (1, 1, 1, 1), "pads": (0, 0, 0, 0), "ksize": (1, 1)}
BACKENDS = pytest.mark.parametrize("backend", ["cpu", "checked"])


def shapes(n, h, w, c, kernel=3):
    return (n, kernel * h, kernel * w, c), (n, h, w, c), (n, h, w, 3 * kernel**2)


def operands(*nhwc, kernel=3, dtype=np.float32):
    random = np.random.default_rng(0)
    return [random.standard_normal(s, np.float32).astype(dtype) for s in shapes(*nhwc, kernel)]


def plan(*nhwc, dtype="float32", platform="host"):
    return op.tiling(*(TensorDesc(s, dtype) for s in shapes(*nhwc)), platform=platform, **SAME)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (shapes(2, 5, 6, 4), shapes(2, 5, 6, 4)[1:]),
        (shapes(0, 5, 6, 4), shapes(0, 5, 6, 4)[1:]),
        (((-2,), (2, 5, 6, 4), (-2,)), shapes(2, 5, 6, 4)[1:]),
        (((2, 15, -1, 4), (-2,), (-2,)), ((2, -1, -1, 4), (2, 5, -1, 27))),
        (((-2,), (-2,), (-2,)), ((-1, -1, -1, -1), (-1, -1, -1, 27))),
    ],
)
def test_infer_shape(given, expected):
    assert op.infer_shape(*given, **SAME) == expected


@pytest.mark.parametrize("dtype", FLOATS)
def test_infer_dtype(dtype):
    assert op.infer_dtype(dtype, dtype, dtype) == (dtype, dtype)


@pytest.mark.parametrize("grad", [(2, 5, 6, 4), (1, 15, 18, 4), (2, 15, 18, 8), (2, 18, 15, 4)])
def test_grad_must_have_the_shape_of_y(grad):
    with pytest.raises(ShapeError, match=r"Grad\] grad must be .* here \(2, 15, 18, 4\): grad is"):
        op.infer_shape(grad, *shapes(2, 5, 6, 4)[1:], **SAME)


def test_grad_must_hold_whole_windows_when_nothing_else_is_known():
    with pytest.raises(ShapeError, match=r"grad is \(2, 16, 18, 4\), ksize is \(3, 3\)"):
        op.infer_shape((2, 16, 18, 4), (-2,), (-2,), **SAME)


def test_mixed_dtypes_are_refused():
    grad, x, offsets = operands(1, 2, 2, 1)
    with pytest.raises(ascops.DTypeError, match="x must have the dtype of grad"):
        op(grad, x.astype(np.float16), offsets, **SAME)


def test_only_a_chip_uses_atomics():
    wide_cpu = dataclasses.replace(ascops.platform("host"), max_threads=64)
    assert plan(2, 56, 56, 64, platform="ascend950").variant == "atomic"
    assert plan(2, 56, 56, 64).variant == "owned_rows"
    assert plan(2, 56, 56, 64, platform=wide_cpu).variant == "owned_rows"
    with pytest.raises(ascops.TilingError, match="needs SIMT, which ascend910b lacks"):
        plan(2, 56, 56, 64, platform="ascend910b")


def test_a_workspace_holds_roundings_counts_and_the_sums_of_16_bit_gradients():
    floats, counts = 4 * 2 * 8 * 8 * 4, 4 * 2 * 8 * 8
    assert sum(plan(2, 8, 8, 4, platform="ascend950").scratch_bytes.values()) == floats
    assert sum(plan(2, 8, 8, 4).scratch_bytes.values()) == floats + counts
    assert sum(plan(2, 8, 8, 4, dtype="bfloat16").scratch_bytes.values()) == 2 * floats + counts


@pytest.mark.parametrize("platform", ["host", "ascend950"])
def test_a_plan_beyond_32_bits(platform):
    large = plan(3, 1 << 12, 1 << 12, 64, dtype="float16", platform=platform)
    assert sum(large.scratch_bytes.values()) == (24 << 30) + (12 << 24) * (platform == "host")
    assert large.launches[-1].tiling["elements"] == 3 << 30


@BACKENDS
@pytest.mark.parametrize(
    ("dx", "dy", "grad_x", "grad_offsets"),
    [
        (0.5, 0.25, [[2.25, 2.25], [0.75, 0.75]], [6 * 1.75, 6 * 4.5, 3 * 2.625]),
        (0, 0, [[6, 0], [0, 0]], [6 * 1, 6 * 3, 3]),  # The right-hand derivative.
        (1, 1, [[0, 0], [0, 6]], [6 * -8, 6 * -8, 24]),
        (-0.5, 0, [[3, 0], [0, 0]], [6 * 1, 6 * 1.5, 1.5]),
        *((dx, dy, [[0, 0], [0, 0]], [0, 0, 0]) for dx, dy in [(-1, 0), (0, -1), (2, 0), (0, 2)]),
    ],
)
def test_known_gradients(backend, dx, dy, grad_x, grad_offsets):
    """One tap, with a mask of 2 and a gradient of 3."""
    x = np.array([1, 2, 4, 8], np.float32).reshape(1, 2, 2, 1)
    offsets = np.array([dx, dy, 2], np.float32).reshape(1, 1, 1, 3)
    grad = np.full((1, 1, 1, 1), 3, np.float32)
    with ascops.using(backend):
        actual = op(grad, x, offsets, **POINTWISE | {"strides": (1, 2, 2, 1)})
    assert actual[0].reshape(2, 2).tolist() == grad_x
    assert actual[1].ravel().tolist() == grad_offsets


def test_it_is_the_derivative_of_the_forward_operator():
    grad, x, offsets = operands(2, 5, 6, 4)
    offsets = np.floor(offsets) + np.float32(0.5)
    gradients = op(grad, x, offsets, **SAME)

    def loss(*inputs):
        return np.sum(forward(*inputs, **SAME)[0] * grad, dtype=np.float64)

    # The loss is linear in x, and in each plane of offsets while no tap leaves its cell.
    random = np.random.default_rng(1)
    step = random.uniform(-1, 1, x.shape).astype(np.float32)
    assert loss(step, offsets) == pytest.approx(np.sum(gradients[0] * step), abs=1e-4)
    for plane in range(3):
        step = random.uniform(-0.4, 0.4, offsets.shape).astype(np.float32)
        step *= np.arange(27) // 9 == plane
        change = loss(x, offsets + step) - loss(x, offsets)
        assert change == pytest.approx(np.sum(gradients[1] * step), abs=1e-4)


@BACKENDS
@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_16_bit_gradients_are_summed_in_float32(backend, dtype):
    """4,096 taps on one pixel. A 16-bit sum of ones would stop at 2,048 or 256."""
    offsets = np.ones((1, 64, 64, 3), dtype)
    offsets[0, ..., 1], offsets[0, ..., 0] = -np.indices((64, 64))
    ones = np.ones((1, 64, 64, 1), dtype)
    with ascops.using(backend):
        grad_x, _ = op(ones, ones, offsets, **POINTWISE)
    assert grad_x.flat[0] == 4096
    assert np.count_nonzero(grad_x) == 1


def onto_one_cell(side, channels):
    """Equal taps, all amid the first four pixels. Equal terms round the same way each time."""
    offsets = np.ones((1, side, side, 3), np.float32)
    offsets[0, ..., 1], offsets[0, ..., 0] = 0.5 - np.indices((side, side))
    grad = np.full((1, side, side, channels), 1.1, np.float32)
    return grad, np.ones_like(grad), offsets


@pytest.mark.parametrize(
    ("backend", "platform", "side"),
    [("cpu", "host", 1000), ("checked", "host", 128), ("checked", "ascend950", 128)],
)
def test_the_error_of_a_pixel_does_not_grow_with_its_taps(backend, platform, side):
    grad, x, offsets = onto_one_cell(side, 2)
    grad[0, -1, -1, 1] = np.inf
    with ascops.using(backend, platform):
        grad_x, _ = op(grad, x, offsets, **POINTWISE)
    np.testing.assert_allclose(grad_x[0, :2, :2], [[[1.1 * side**2 / 4, np.inf]] * 2] * 2, 1e-5)


def test_a_busy_pixel_has_the_same_bits_in_any_band():
    grad, x, offsets = onto_one_cell(64, 64)
    offsets[..., 1] += 15  # The cell lies across the border of two bands.
    grad *= np.random.default_rng(0).random(grad.shape, np.float32)
    results = []
    for cores in (1, 64):
        with ascops.using(platform=dataclasses.replace(ascops.platform("host"), cores=cores)):
            results.append(op(grad, x, offsets, **POINTWISE)[0])
    np.testing.assert_array_equal(*results)


def test_the_error_of_an_offset_does_not_grow_with_the_channels(isa):
    grad, x, offsets = onto_one_cell(1, 1 << 21)
    expected = np.array([-0.5, -0.5, 0.25]) * 1.1 * x.size
    np.testing.assert_allclose(op(grad, x, offsets, **POINTWISE)[1].ravel(), expected, 1e-6)


@BACKENDS
@pytest.mark.parametrize(
    ("grad", "x", "mask"),
    [(1e25, 1e25, 1e-20), (3e38, 3e38, 2e-38), (1e19, 1e19, 1.0), (1e-10, 1e-10, 1e30)],
)
def test_offsets_have_gradients_though_a_dot_product_overflows(backend, grad, x, mask):
    inputs = operands(1, 6, 6, 40, kernel=1)
    for array, scale in zip((*inputs[:2], inputs[2][..., 2]), (grad, x, mask), strict=True):
        array[...] = np.clip(array, -1, 1) * np.float32(scale)
    inputs[1][0, ::2, ::2] = 1
    with ascops.using(backend):
        assert_matches_reference(op, *inputs, **POINTWISE)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("channels", [1, 7, 31, 32, 33, 4099])
def test_channel_tails(isa, dtype, channels):
    assert_matches_reference(op, *operands(2, 3, 4, channels, dtype=dtype), **SAME)


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_run_and_thread_count_gives_the_same_bits(dtype):
    inputs = operands(1, 24, 24, 64, dtype=dtype)
    inputs[2] *= 5  # Taps then cross the borders of the bands.
    assert max(each.tiling.get("bands", 0) for each in op.tiling(*inputs, **SAME).launches) > 2
    results = set()
    for threads, cores in [(1, 64), (2, 64), (2, 64), (3, 64), (8, 64), (8, 1)]:
        host = dataclasses.replace(ascops.platform("host"), cores=cores)
        with ascops.using(ascops.CpuBackend(threads=threads), host):
            results.add(b"".join(each.tobytes() for each in op(*inputs, **SAME)))
    assert len(results) == 1


@pytest.mark.parametrize(
    ("platform", "change"),
    [
        ("ascend950", {"cores": 1}),
        ("host", {"core_bytes": 1}),
        ("host", {"core_bytes": 1, "max_threads": 32}),
    ],
)
def test_full_blocks_and_bands_have_no_race(platform, change):
    with ascops.using("checked", dataclasses.replace(ascops.platform(platform), **change)):
        assert_matches_reference(op, *operands(2, 3, 17, 33), **SAME)


@BACKENDS
@pytest.mark.parametrize(("width", "groups"), [(101, 1), (2, 61)], ids=["columns", "taps"])
def test_a_row_is_cut_into_blocks(backend, width, groups):
    grad, x, offsets = operands(2, 2, width, 2 * groups)
    offsets = np.random.default_rng(1).standard_normal((2, 2, width, 27 * groups), np.float32)
    with ascops.using(backend):
        assert_matches_reference(op, grad, x, offsets, deformable_groups=groups, **SAME)


def with_stray_taps(grad, x, offsets):
    strays = [np.nan, np.inf, -np.inf, 1e9, -1e9, 2.0**31, -(2.0**31), 2.0**32, 3e38, 1001, -1001]
    offsets[:, ::2, :, 0] = np.resize(strays, offsets.shape[2])
    offsets[:, :, ::2, 1] = np.resize(strays, offsets.shape[1])[:, None]
    return grad, x, offsets


def test_a_wide_image_with_taps_far_outside():
    inputs = with_stray_taps(*operands(8, 1000, 110, 9, kernel=1))
    grad_x, grad_offsets = op(*inputs, **POINTWISE)
    assert not grad_offsets[:, ::2].any()
    assert not grad_offsets[:, :, ::2].any()
    assert np.isfinite(grad_x).all()
    last = [each[-1:] for each in inputs]
    assert_matches_reference(op, *last, **POINTWISE)
    np.testing.assert_array_equal(grad_x[-1:], op(*last, **POINTWISE)[0])


@pytest.mark.parametrize(
    "nhwc", [(2, 22, 11, 9), pytest.param((8, 1000, 110, 9), marks=pytest.mark.large)]
)
def test_taps_far_outside_stay_in_bounds_on_the_chip(nhwc):
    inputs = with_stray_taps(*operands(*nhwc, kernel=1))
    with ascops.using("checked", "ascend950"):
        assert_matches_reference(op, *inputs, **POINTWISE)
        assert_matches_reference(forward, *inputs[1:], **POINTWISE)


@pytest.mark.large
def test_offsets_beyond_32_bits():
    side, channels = 1 << 13, 17
    x = np.zeros((2, side, side, channels), np.float32)
    assert x.size > 1 << 31
    x[1, -1, -1] = 1
    grad, offsets = np.ones((2, 2, 2, channels), np.float32), np.full((2, 2, 2, 3), 0.5, np.float32)
    strides = (1, side - 2, side - 2, 1)
    grad_x, grad_offsets = op(grad, x, offsets, **POINTWISE | {"strides": strides})
    assert (grad_x[1, -2:, -2:] == 0.125).all()
    assert np.count_nonzero(grad_x) == 8 * 4 * channels
    assert grad_offsets[1, 1, 1].tolist() == [channels / 4] * 3

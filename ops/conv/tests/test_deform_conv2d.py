import os
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, DTypeError, ShapeError
from ascops_conv import deform_conv2d
from ascops_conv._functions import deform_conv2d as front
from ascops_conv._functions import pieces
from ascops_devkit import CheckedBackend
from ascops_devkit.testing import Cancellation, stat_rel_err

STEPS = {"stride": (2, 1), "padding": (3, 1), "dilation": (1, 2)}


def arguments(n=2, c=12, o=6, groups=1, offset_groups=1, dtype=np.float32):
    """For a 9 x 8 image and a 3 x 2 kernel under STEPS."""
    shapes = {
        "input": (n, c, 9, 8),
        "offset": (n, 12 * offset_groups, 7, 8),
        "weight": (o, c // groups, 3, 2),
        "bias": (o,),
        "mask": (n, 6 * offset_groups, 7, 8),
    }
    random = np.random.default_rng(0)
    return {name: random.standard_normal(s).astype(dtype) for name, s in shapes.items()} | STEPS


def reference(input, offset, weight, bias, stride, padding, dilation, mask):
    """Each pixel is weighted by a tent around the tap, along each axis."""
    x, offset, weight = (a.astype(np.float64) for a in (input, offset, weight))
    (n, c, h, w), (o, group_channels, kh, kw), (ho, wo) = x.shape, weight.shape, offset.shape[2:]
    shifts = offset.reshape(n, -1, kh, kw, 2, ho, wo)
    i, j, oh, ow = np.indices((kh, kw, ho, wo))
    py = oh * stride[0] - padding[0] + i * dilation[0] + shifts[..., 0, :, :]
    px = ow * stride[1] - padding[1] + j * dilation[1] + shifts[..., 1, :, :]
    ty, tx = (np.maximum(0, 1 - abs(p[..., None] - np.arange(s))) for p, s in ((py, h), (px, w)))
    samples = np.einsum(
        "ngcyx,ngijpqy,ngijpqx->ngcijpq", x.reshape(n, py.shape[1], -1, h, w), ty, tx
    )
    if mask is not None:
        samples *= mask.astype(np.float64).reshape(n, -1, 1, kh, kw, ho, wo)
    groups = c // group_channels
    y = weight.reshape(groups, o // groups, -1) @ samples.reshape(n, groups, -1, ho * wo)
    return y.reshape(n, o, ho, wo) + (0 if bias is None else bias.astype(float)[:, None, None])


def assert_correct(given):
    actual = deform_conv2d(**given)
    assert actual.dtype == given["input"].dtype.newbyteorder("=")
    assert actual.flags.c_contiguous
    signed = [name for name in ("input", "weight", "bias", "mask") if given[name] is not None]
    magnitudes = reference(**given | {name: abs(given[name]) for name in signed})
    comparison = stat_rel_err(actual, reference(**given), Cancellation(magnitudes))
    assert comparison, comparison


@pytest.fixture(autouse=True)
def fresh_cuts():
    front._CUTS.clear()
    yield
    front._CUTS.clear()


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 8000)
    with ascops.using(ascops.CpuBackend(threads=3)):
        yield


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("groups", "offset_groups"), [(1, 1), (2, 3), (3, 1), (1, 12), (12, 4)])
def test_groups(dtype, groups, offset_groups):
    assert_correct(arguments(o=12, groups=groups, offset_groups=offset_groups, dtype=dtype))


@pytest.mark.parametrize("absent", ["bias", "mask"])
def test_optional_arguments(absent):
    assert_correct(arguments() | {absent: None})


def test_offsets_go_y_then_x_and_one_number_serves_both_axes():
    x = np.arange(9, dtype=np.float32).reshape(1, 1, 3, 3)
    offset = np.zeros((1, 2, 2, 2), np.float32)
    offset[:, 0] = 1
    y = deform_conv2d(x, offset, np.ones((1, 1, 1, 1), np.float32), None, 2, 0, np.int64(1))
    assert y[0, 0].tolist() == [[3, 5], [0, 0]]


@pytest.mark.parametrize("dtype", FLOATS[:2])
@pytest.mark.parametrize("limit", [1, 2000, 12_000, 120_000])
def test_pieces_of_pixels_of_rows_and_of_images(monkeypatch, dtype, limit):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", limit)
    with ascops.using(ascops.CpuBackend(threads=3)):
        assert_correct(arguments(n=5, groups=2, offset_groups=3, dtype=dtype))


@pytest.mark.parametrize("shape", [(64, 32, 32, 32), (1, 32, 256, 256)])
def test_the_columns_are_never_held_whole(shape):
    n, c, h, w = shape
    x, offset = np.ones(shape, np.float32), np.zeros((n, 50, h, w), np.float32)
    with ascops.using(ascops.CpuBackend(threads=2)):
        tracemalloc.start()
        try:
            y = deform_conv2d(x, offset, np.ones((1, c, 5, 5), np.float32), padding=2)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert (y[..., 2:-2, 2:-2] == 25 * c).all()
    assert 25 * x.nbytes == 200 << 20
    assert peak < x[0].nbytes + (8 << 20)


def test_any_layout_and_byte_order():
    given = arguments()
    given["input"] = np.asfortranarray(given["input"]).astype(">f4")
    given["offset"] = given["offset"][::-1, :, ::-1]
    given["mask"] = np.broadcast_to(given["mask"][:1], given["mask"].shape)
    assert_correct(given)


@pytest.mark.parametrize(("n", "o"), [(0, 6), (2, 0)])
def test_empty_results(n, o):
    assert deform_conv2d(**arguments(n=n, o=o)).shape == (n, o, 7, 8)


@pytest.mark.filterwarnings("error")
def test_overflow_gives_infinity_in_silence(small_pieces):
    given = arguments(dtype=np.float16)
    given["input"][...] = given["weight"][...] = 60_000
    assert np.isinf(deform_conv2d(**given)).any()


def test_it_runs_on_the_current_back_end(small_pieces):
    for platform, groups in ("ascend950", 1), ("ascend950", 2), ("host", 2):
        with ascops.using(CheckedBackend(strict=True), platform):
            assert_correct(arguments(groups=groups, offset_groups=2))
    with (
        ascops.using("checked", "ascend910b"),
        pytest.raises(ascops.TilingError, match=r"\[deform_conv2d\] the kernel needs SIMT"),
    ):
        deform_conv2d(**arguments())


def test_callers_on_several_threads_get_the_bits_of_one_thread(small_pieces):
    given = arguments(n=8, c=48, o=40)

    def call(threads):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            return deform_conv2d(**given).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(call, [2, 3] * 4)) == {call(1)}


@pytest.mark.parametrize("groups", [1, 2])
def test_a_kernel_beyond_the_limits_of_a_convolution(groups):
    random = np.random.default_rng(0)
    shapes = {
        "input": (1, 2, 3, 600),
        "offset": (1, 2400, 2, 1),
        "weight": (2, 2 // groups, 2, 600),
    }
    given = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    steps = {"stride": (1, 100), "padding": (0, 0), "dilation": (1, 1)}
    assert_correct(given | steps | {"bias": None, "mask": None})


def test_steps_that_only_equal_good_ones_are_refused():
    deform_conv2d(**arguments())
    for stride in [(2.0, 1), (2, True)]:
        with pytest.raises(ArgumentError, match="stride must be 2 ints"):
            deform_conv2d(**arguments() | {"stride": stride})


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_in_a_child_of_fork(small_pieces):
    given = arguments()
    expected = deform_conv2d(**given)
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.alarm(60)
            status = int(not np.array_equal(deform_conv2d(**given), expected))
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"input": [[1.0]]}, DTypeError, "input must be a NumPy array: it is a list"),
        ({"weight": None}, DTypeError, "weight must be a NumPy array"),
        ({"bias": np.ma.ones(6, np.float32)}, ArgumentError, "bias cannot be a masked array"),
        ({"bias": np.ones(6)}, DTypeError, r"bias.astype\('float32'\)"),
        ({"bias": ones(6, dtype=np.float16)}, DTypeError, "bias must have the dtype of input"),
        ({"input": ones(12, 9, 8)}, ShapeError, "input must have rank 4"),
        ({"input": ones(2, 0, 9, 8)}, ShapeError, r"weight must be \[O, C / groups"),
        ({"input": ones(2, 12, 0, 8)}, ShapeError, "input's height must be 1 or more"),
        ({"weight": ones(6, 5, 3, 2)}, ShapeError, r"weight is \(6, 5, 3, 2\), input is \(2, 12,"),
        ({"weight": ones(6, 12, 0, 2)}, ShapeError, r"weight must be \[O, C / groups"),
        ({"weight": ones(6, 3, 3, 2)}, ShapeError, "a multiple of its 4 groups"),
        ({"offset": ones(2, 6, 7, 8)}, ShapeError, "12 channels for each offset group"),
        ({"offset": ones(2, 60, 7, 8)}, ShapeError, "must divide input's 12 channels"),
        ({"offset": ones(2, 13, 7, 8)}, ShapeError, r"offset must be .* here \(2, 12, 7, 8\)"),
        ({"offset": ones(1, 12, 7, 8)}, ShapeError, r"offset must be .* here \(2, 12, 7, 8\)"),
        ({"mask": ones(2, 1, 7, 8)}, ShapeError, r"mask must be .* here \(2, 6, 7, 8\)"),
        ({"bias": ones(1)}, ShapeError, r"bias must be \[O\], here \(6,\): bias is \(1,\)"),
        ({"dilation": 20}, ShapeError, "the dilated kernel's 41"),
        ({"stride": 0}, ArgumentError, "stride must be 1 or more"),
        ({"stride": 1 << 40}, ArgumentError, r"stride must be at most 2\^29"),
        ({"stride": 1.5}, ArgumentError, "stride must be 2 ints"),
        ({"padding": (1, -1)}, ArgumentError, "padding must be 0 or more"),
        ({"padding": "same"}, ArgumentError, "padding must be 2 ints"),
    ],
)
def test_bad_arguments_are_named(change, error, message):
    with pytest.raises(error, match=rf"\[deform_conv2d\] .*{message}"):
        deform_conv2d(**arguments() | change)


def test_a_result_that_cannot_fit_in_memory_is_refused():
    x, offset, weight = (
        np.broadcast_to(np.float32(1), shape)
        for shape in [(1 << 30, 1, 1, 1), (1 << 30, 2, 1, 1), (1 << 30, 1, 1, 1)]
    )
    with pytest.raises(ArgumentError, match="the result must fit in memory"):
        deform_conv2d(x, offset, weight)

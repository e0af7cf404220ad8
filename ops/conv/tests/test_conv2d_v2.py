"""Conv2DV2 and its input gradient, which share a kernel."""

import dataclasses
import mmap

import ml_dtypes
import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc, TilingError
from ascops_conv import conv_transpose2d, conv_transpose2d_grad
from ascops_conv._shared import correlation
from ascops_devkit.testing import assert_matches_reference

forward = ascops.get("Conv2DV2")
backward = ascops.get("Conv3DBackpropInputV2")

PLACES = [("cpu", "host"), ("checked", "ascend910b"), ("checked", "ascend950")]


@pytest.fixture(params=PLACES, ids="-".join)
def anywhere(request):
    with ascops.using(request.param[0], platform=request.param[1]):
        yield


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def arrange(order, *nchw):
    return tuple(dict(zip("NCHW", nchw, strict=True)).get(axis, 1) for axis in order)


@dataclasses.dataclass
class Layer:
    x: tuple  # As NCHW.
    filter: tuple
    stride: tuple = (1, 1)
    pads: tuple = (0, 0, 0, 0)
    dilation: tuple = (1, 1)
    order: str = "NCHW"
    filter_order: str = "NCHW"

    def attrs(self, order, filter_order):
        return {
            "strides": arrange(order, 1, 1, *self.stride),
            "dilations": arrange(order, 1, 1, *self.dilation),
            "pads": (0, 0) * ("D" in order) + self.pads,
            "groups": self.x[1] // self.filter[1],
            "data_format": order,
            "filter_format": filter_order,
        }

    def forward(self, make=normal):
        """The inputs and the attributes."""
        x, filter = arrange(self.order, *self.x), arrange(self.filter_order, *self.filter)
        inputs = make(*x), make(*filter), make(self.filter[0])
        return inputs, self.attrs(self.order, self.filter_order)

    def backward(self, make=normal):
        order, filter_order = (each.replace("H", "DH") for each in (self.order, self.filter_order))
        (y,) = forward.infer_shape(self.x, self.filter, None, **self.attrs("NCHW", "NCHW"))
        filter, dy = make(*arrange(filter_order, *self.filter)), make(*arrange(order, *y))
        inputs = np.array(arrange(order, *self.x)), filter, dy, make(self.x[1])
        return inputs, self.attrs(order, filter_order)

    def check(self):
        for op, (inputs, attrs) in (forward, self.forward()), (backward, self.backward()):
            assert_matches_reference(op, *inputs, **attrs)


def described(*shape):
    return TensorDesc(shape, "float32")


def test_a_stride_that_leaves_a_rest(anywhere):
    # A second channel of zeros keeps it on the cube.
    x = np.array([[1, 2, 3, 4, 5, 6], [0] * 6], np.float32).reshape(1, 2, 1, 6)
    filter = np.array([[1, 10, 100], [0] * 3], np.float32).reshape(1, 2, 1, 3)
    assert forward(x, filter, strides=(1, 1, 1, 2))[0].tolist() == [[[[321, 543]]]]

    attrs = {"strides": (1, 1, 1, 1, 2), "pads": (0,) * 6, "data_format": "NCDHW"}
    ones = np.ones((1, 1, 1, 1, 2), np.float32)
    (dx,) = backward(np.array([1, 2, 1, 1, 6]), filter[:, :, None], ones, **attrs)
    assert dx.reshape(2, 6).tolist() == [[1, 10, 101, 10, 100, 0], [0] * 6]


def test_bfloat16_is_added_up_in_float32(anywhere):
    ones = np.ones((1, 3072, 1, 1), ml_dtypes.bfloat16)
    assert forward(ones, ones, strides=(1, 1, 1, 1))[0].item() == 3072

    attrs = {"strides": (1,) * 5, "pads": (0,) * 6, "data_format": "NCDHW"}
    filter = np.ones((3072, 2, 1, 1, 1), ones.dtype)
    (dx,) = backward(np.array([1, 2, 1, 1, 1]), filter, ones[:, :, None], **attrs)
    assert dx.ravel().tolist() == [3072, 3072]


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
def test_partial_sums_and_the_bias_are_not_rounded(dtype):
    """Each half of the sum is beyond float16, and has more digits than bfloat16."""
    x = np.repeat([255, -255], 3001).astype(dtype).reshape(1, -1, 1, 1)
    x[0, -1] = -254
    (y,) = forward(x, np.ones_like(x), np.array([0.5], dtype), strides=(1, 1, 1, 1))
    assert y.item() == 1.5


LIMITS = {
    "stride": Layer((1, 2, 130, 70), (3, 2, 2, 3), stride=(63, 63), pads=(1, 0, 0, 2)),
    "padding": Layer((1, 2, 2, 3), (2, 2, 2, 2), stride=(40, 9), pads=(255, 3, 0, 255)),
    "dilation": Layer((1, 9, 3, 520), (2, 9, 2, 3), pads=(255, 0, 0, 0), dilation=(255, 255)),
    "wide filter": Layer((1, 17, 1, 520), (2, 17, 1, 511)),
    "tall filter": Layer((1, 2, 260, 2), (2, 2, 511, 1), pads=(255, 0, 0, 0)),
    "shared factor": Layer((2, 4, 17, 19), (6, 2, 4, 3), (4, 6), (2, 3, 1, 0), (2, 4)),
    "stem": Layer((2, 3, 12, 22), (20, 3, 7, 7), (2, 2), (3, 3, 3, 3)),
    "stem of one pixel": Layer((2, 3, 1, 1), (4, 3, 7, 1), (1, 3), (7, 7, 20, 20), (2, 1)),
    "single pixels": Layer((40, 20, 1, 1), (18, 20, 1, 1)),
    "stem within its filter": Layer((1, 3, 2, 3), (4, 3, 7, 7), (1, 2), (9, 8, 8, 9)),
}


@pytest.mark.parametrize(("order", "filter_order"), [("NCHW", "NCHW"), ("NHWC", "HWCN")])
@pytest.mark.parametrize("name", LIMITS)
def test_attributes_at_their_limits(anywhere, name, order, filter_order):
    dataclasses.replace(LIMITS[name], order=order, filter_order=filter_order).check()


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
@pytest.mark.parametrize("tall", [False, True])
def test_a_hundred_thousand_samples(order, tall):
    turn = slice(None, None, -1 if tall else 1)
    pads = (4, 4, 0, 0) if tall else (0, 0, 4, 4)
    x, filter = (1, 2, *(1, 100_000)[turn]), (3, 2, *(1, 9)[turn])
    Layer(x, filter, (1, 2)[turn], pads, order=order).check()


def test_rows_too_far_apart_for_one_copy(anywhere):
    """The 910B's field for that distance has 16 bits."""
    inputs, attrs = Layer((1, 1100, 1, 64), (2, 1100, 1, 1), (1, 63), order="NHWC").forward()
    assert_matches_reference(forward, *inputs, **attrs)


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
@pytest.mark.parametrize("channels", [3, 20])
def test_an_infinity_reaches_only_its_outputs(anywhere, order, channels):
    layer = Layer((2, channels, 9, 9), (4, channels, 5, 5), (2, 2), (2, 2, 2, 2), order=order)
    (x, *others), attrs = layer.forward()
    x[arrange(order, 1, 2, 8, 0)] = np.inf
    y = np.moveaxis(forward(x, *others, **attrs)[0], order.index("C"), 1)
    reached = np.zeros(y.shape, bool)
    reached[1, :, 3:, :2] = True
    assert np.array_equal(np.isinf(y), reached)
    assert not np.isnan(y).any()

    (size, filter, dy, bias), attrs = layer.backward()
    dy.flat[0] = np.nan
    dx = np.moveaxis(backward(size, filter, dy, bias, **attrs)[0], 1 if order == "NCHW" else -1, 1)
    reached = np.zeros(dx.shape, bool)
    reached[0, :, 0, :3, :3] = True
    assert np.array_equal(np.isnan(dx), reached)


def test_positions_that_no_tap_reaches_get_the_bias_whatever_the_weights(anywhere):
    (size, filter, dy, bias), attrs = Layer((1, 3, 4, 4), (2, 3, 1, 1), (2, 2)).backward()
    (dx,) = backward(size, filter * np.nan, dy, bias, **attrs)
    expected = np.broadcast_to(bias[:, None, None, None], dx.shape).copy()
    expected[..., ::2, ::2] = np.nan
    assert np.array_equal(dx, expected, equal_nan=True)


@pytest.mark.parametrize("channels", [16, 32])
def test_a_cpu_leaves_out_half_a_strip_only_if_both_operands_are_zeros(isa, channels):
    """In 16 bits, the last 8 channels are the second half of a strip for each tap."""
    x, filter = np.ones((1, channels, 5, 5), "f2"), np.ones((19, channels, 3, 3), "f2")
    x[:, -8:] = filter[:, -8:] = 0
    for x_value, weight, at in (0, 0, 0), (2, 3, 0), (2, 3, 18), (np.inf, 0, 0), (0, np.inf, 18):
        given = x.copy(), filter.copy()
        given[0][0, -1, 4, 4], given[1][at, -1, 2, 2] = x_value, weight
        assert_matches_reference(forward, *given, strides=(1, 1, 1, 1))


@pytest.mark.parametrize(("width", "variant"), [(8, "direct"), (7, "transposed")])
def test_the_950_stores_planes_where_their_rows_are_aligned(width, variant):
    layer = Layer((2, 20, 30, width), (24, 20, 3, 3), pads=(1, 1, 1, 1))
    inputs, attrs = layer.forward()
    with ascops.using("checked", platform="ascend950"):
        assert forward.tiling(*inputs, **attrs).variant == variant
        layer.check()


def test_the_910b_copies_a_few_images_at_a_time(monkeypatch):
    monkeypatch.setattr(correlation, "MOST_COPY_BYTES", 2 * (5 + 7) * 6 * 11 * 4)
    layer = Layer((5, 5, 6, 11), (7, 5, 3, 3), pads=(1, 1, 1, 1))
    inputs, attrs = layer.forward()
    with ascops.using("checked", platform="ascend910b"):
        assert forward.tiling(*inputs, **attrs).scratch["x_last"].shape == (2, 66, 5)
        layer.check()


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
def test_there_is_no_column_buffer(order):
    layer = Layer((64, 64, 512, 512), (64, 64, 3, 3), pads=(1, 1, 1, 1), order=order)
    for op, (inputs, attrs) in (
        (forward, layer.forward(described)),
        (backward, layer.backward(described)),
    ):
        assert sum(op.tiling(*inputs, **attrs).scratch_bytes.values()) <= 64 * 64 * 9 * 4


def test_a_small_problem_takes_one_core_and_little_room():
    inputs, attrs = Layer((1, 8, 6, 6), (8, 8, 3, 3)).forward()
    launch = forward.tiling(*inputs, **attrs).launches[-1]
    assert launch.cores == 1
    assert sum(launch.cube_bytes) < 32 << 10


def test_the_thread_count_changes_no_bit():
    layer = Layer((4, 200, 15, 15), (72, 200, 3, 3), (2, 1), (1, 1, 1, 1))
    for op, (inputs, attrs) in (forward, layer.forward()), (backward, layer.backward()):
        assert op.tiling(*inputs, **attrs).launches[-1].cores > 1
        results = set()
        for threads in 1, 2, 3:
            with ascops.using(ascops.CpuBackend(threads=threads)):
                results.add(op(*inputs, **attrs)[0].tobytes())
        assert len(results) == 1


def test_offsets_beyond_two_to_the_31():
    shape = 3, 2, 1 << 15, 1 << 14
    memory = mmap.mmap(-1, 2 * int(np.prod(shape)), flags=mmap.MAP_PRIVATE)
    x = np.frombuffer(memory, np.float16).reshape(shape)
    x[2, :, 63 * 520, 63 * 260] = 3, 4
    filter = np.array([1, 10], x.dtype).reshape(1, 2, 1, 1)
    (y,) = forward(x, filter, strides=(1, 1, 63, 63))
    assert y[2, 0, 520, 260] == y.sum() == 43


def test_a_plane_too_large_for_the_cube_is_refused():
    inputs, attrs = Layer((1, 2, 1 << 16, 1 << 15), (2, 2, 3, 3)).forward(described)
    with pytest.raises(TilingError, match="must have under 2\\^31 elements"):
        forward.tiling(*inputs, **attrs)


@pytest.mark.parametrize("groups", [1, 16])
def test_an_output_padding_that_no_window_reaches(anywhere, groups):
    x, weight, bias = normal(2, 16, 5, 6), normal(16, 16 // groups, 1, 1), normal(16)
    window = {"dilation": 4, "output_padding": (3, 2), "groups": groups}
    matrix = weight[..., 0, 0] * (np.eye(16) if groups > 1 else 1.0)
    inner = np.einsum("nchw,cf->nfhw", x, matrix)
    expected = np.pad(inner, [(0, 0), (0, 0), (0, 3), (0, 2)]) + bias[:, None, None]
    y = conv_transpose2d(x, weight, bias, **window)
    np.testing.assert_allclose(y, expected, atol=1e-5)
    sums = np.einsum("nchw,nfhw->cf", x, y[:, :, :5, :6], dtype="f8")
    dw = conv_transpose2d_grad(y, x, weight, **window)[1]
    np.testing.assert_allclose(dw.ravel(), np.diag(sums) if groups > 1 else sums.ravel(), atol=1e-4)

"""Conv3DBackpropFilterV2, and the depthwise kernels of all three operators."""

import dataclasses
import mmap

import ml_dtypes
import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_conv.conv3d_backprop_filter_v2 import tiling
from ascops_devkit.testing import assert_matches_reference

FORWARD, INPUT, FILTER = map(
    ascops.get, ("Conv2DV2", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
)
ORDERS = ["NCHW", "NHWC"]
PLACES = [("cpu", "host"), ("checked", "ascend910b"), ("checked", "ascend950")]


@pytest.fixture(params=PLACES, ids="-".join)
def anywhere(request):
    with ascops.using(request.param[0], platform=request.param[1]):
        yield


def normal(shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def described(shape):
    return TensorDesc(shape, "float32")


def laid(order, nchw):
    return tuple(dict(zip("NCHW", nchw, strict=True)).get(axis, 1) for axis in order)


def call(op, x, filter, stride=(1, 1), pads=(0,) * 4, dilation=(1, 1), orders=None, make=normal):
    """The operator's inputs and attributes. Shapes are given as NCHW."""

    def attrs(order, filter_order):
        return {
            "strides": laid(order, (1, 1, *stride)),
            "dilations": laid(order, (1, 1, *dilation)),
            "pads": (0, 0) * ("D" in order) + pads,
            "groups": x[1] // filter[1],
            "data_format": order,
            "filter_format": filter_order,
        }

    (y,) = FORWARD.infer_shape(x, filter, None, **attrs("NCHW", "NCHW"))
    orders = [each.replace("H", "H" if op is FORWARD else "DH") for each in orders or ["NCHW"] * 2]
    xs, fs, ys = laid(orders[0], x), laid(orders[1], filter), laid(orders[0], y)
    if op is FILTER:
        return (make(xs), np.array(fs), make(ys)), attrs(*orders)
    if op is INPUT:
        return (np.array(xs), make(fs), make(ys), make(x[1:2])), attrs(*orders)
    return (make(xs), make(fs), make(y[1:2])), attrs(*orders)


def check(op, *layer, **options):
    """Gives the plan."""
    inputs, attrs = call(op, *layer, **options)
    assert_matches_reference(op, *inputs, **attrs)
    return op.tiling(*inputs, **attrs)


@pytest.mark.parametrize("channels", [1, 2])
def test_a_stride_that_leaves_a_rest(anywhere, channels):
    (x, size, dy), attrs = call(FILTER, (1, channels, 1, 6), (1, channels, 1, 3), (1, 2))
    x[:], dy[:] = [1, 2, 3, 4, 5, 6], 1
    assert FILTER(x, size, dy, **attrs)[0].reshape(-1, 3).tolist() == [[4, 6, 8]] * channels


def test_a_depthwise_stride_that_leaves_a_rest(anywhere):
    (size, filter, dy, _), attrs = call(INPUT, (1, 1, 1, 6), (1, 1, 1, 3), (1, 2))
    filter[:], dy[:] = [1, 10, 100], 1
    assert INPUT(size, filter, dy, **attrs)[0].ravel().tolist() == [1, 10, 101, 10, 100, 0]


@pytest.mark.parametrize("channels", [1, 2])
def test_bfloat16_is_added_up_in_float32(anywhere, channels):
    ones = {"make": lambda shape: np.ones(shape, ml_dtypes.bfloat16)}
    inputs, attrs = call(FILTER, (1, channels, 49, 49), (1, channels, 1, 1), **ones)
    assert FILTER(*inputs, **attrs)[0].ravel().tolist() == [2401] * channels


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(
    ("backend", "name", "pixels"), [("cpu", "host", 1 << 23), ("checked", "ascend950", 5000)]
)
def test_a_long_sum_keeps_its_digits(backend, name, pixels, channels):
    """On one core, where no part is short."""
    platform = dataclasses.replace(ascops.platform(name), cores=1, cube_cores=1)
    tenths = {"make": lambda shape: np.full(shape, 0.1, np.float32)}
    inputs, attrs = call(FILTER, (1, channels, 1, pixels), (1, channels, 1, 1), **tenths)
    with ascops.using(backend, platform=platform):
        (y,) = FILTER(*inputs, **attrs)
    np.testing.assert_allclose(y, pixels * float(np.float32(0.1)) ** 2, rtol=2**-15)


def test_an_empty_batch_gives_zeros(anywhere):
    inputs, attrs = call(FILTER, (0, 5, 4, 4), (7, 5, 3, 3))
    out = np.full((7, 5, 1, 3, 3), np.nan, np.float32)
    FILTER(*inputs, out=out, **attrs)
    assert not out.any()


LIMITS = {
    "stride": ((1, 2, 130, 70), (3, 2, 2, 3), (63, 63), (1, 0, 0, 2)),
    "padding": ((1, 2, 2, 3), (2, 2, 2, 2), (40, 9), (255, 3, 0, 255)),
    "dilation": ((1, 9, 3, 520), (2, 9, 2, 3), (1, 1), (255, 0, 0, 0), (255, 255)),
    "wide filter": ((1, 17, 1, 520), (2, 17, 1, 511)),
    "tall filter": ((1, 2, 260, 2), (2, 2, 511, 1), (1, 1), (255, 0, 0, 0)),
    "many filters": ((2, 9, 3, 3), (270, 9, 2, 2)),
    "stem": ((2, 3, 12, 22), (20, 3, 7, 7), (2, 2), (3, 3, 3, 3)),
    "stem within its filter": ((1, 3, 2, 3), (4, 3, 7, 7), (1, 2), (9, 8, 8, 9)),
    "depthwise, beyond UB": ((1, 2, 256, 256), (2, 1, 2, 2), (1, 1), (0,) * 4, (255, 255)),
}


@pytest.mark.parametrize("orders", [("NCHW", "NCHW"), ("NHWC", "HWCN")], ids="-".join)
@pytest.mark.parametrize("name", LIMITS)
def test_attributes_at_their_limits(anywhere, name, orders):
    assert check(FILTER, *LIMITS[name], orders=orders).variant != "depthwise"


DEPTHWISE = {
    "stride": ((1, 40, 64, 130), (40, 1, 2, 3), (63, 63), (1, 0, 0, 2)),
    "padding": ((1, 2, 2, 3), (2, 1, 2, 2), (40, 9), (255, 3, 0, 255)),
    "shared factor": ((2, 4, 17, 19), (8, 1, 4, 3), (4, 6), (2, 3, 1, 0), (2, 4)),
    "multiplier": ((2, 19, 5, 9), (133, 1, 3, 3), (2, 1), (1, 1, 1, 1)),
    "wide filter": ((1, 2, 1, 200), (2, 1, 1, 131)),
    "wide image": ((1, 3, 3, 601), (3, 1, 2, 3), (1, 1), (0, 0, 1, 1)),
}


@pytest.mark.parametrize("orders", [("NCHW", "HWCN"), ("NHWC", "NCHW")], ids="-".join)
@pytest.mark.parametrize("name", DEPTHWISE)
def test_depthwise_attributes(anywhere, name, orders):
    for op in FORWARD, INPUT, FILTER:
        assert check(op, *DEPTHWISE[name], orders=orders).variant == "depthwise"


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize("name", ["stride", "padding", "shared factor", "wide image"])
def test_depthwise_pixels_read_where_they_lie(backend, name):
    (images, _, *size), (_, *filter), *window = DEPTHWISE[name]
    layer = (images, 32, *size), (32, *filter), *window
    for op in FORWARD, INPUT:
        with ascops.using(backend, platform="host"):
            assert check(op, *layer, orders=("NHWC", "HWCN")).variant == "depthwise_in_place"


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("pads", [(3, 3, 3, 3), (6, 0, 0, 1), (0, 6, 9, 0)])
def test_few_channels_make_way_for_the_rows_of_taps(monkeypatch, order, pads):
    monkeypatch.setattr(tiling, "MOST_COPY_BYTES", 2 * 6 * 60 * 64 * 4)
    plan = check(FILTER, (3, 6, 60, 64), (40, 3, 7, 5), (2, 1), pads, orders=(order, "HWCN"))
    assert plan.variant == "folded"
    assert plan.launches[-1].tiling["parts"] > 1


def test_a_large_multiplier_goes_to_the_cube():
    for op in FORWARD, INPUT, FILTER:
        assert check(op, (2, 3, 5, 5), (27, 1, 3, 3)).variant != "depthwise"


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("filter", [(3, 2, 1, 9), (2, 1, 1, 9)])
def test_a_hundred_thousand_samples(order, filter):
    for op in (FILTER,) if filter[1] > 1 else (FORWARD, INPUT, FILTER):
        check(op, (1, 2, 1, 100_000), filter, (1, 2), (0, 0, 4, 4), orders=(order, order))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("spoilt", "channels"), [(np.inf, 5), (np.nan, 16)])
def test_a_special_value_reaches_only_its_depthwise_outputs(anywhere, order, spoilt, channels):
    layer = (2, channels, 9, 9), (channels, 1, 3, 3), (2, 2), (1, 1, 1, 1)

    def reached(op, input, *index):
        """Where the result is not finite, as NCHW."""
        inputs, attrs = call(op, *layer, orders=(order, order))
        axes = attrs["data_format"]
        inputs[input][tuple(0 if a == "D" else index["NCHW".index(a)] for a in axes)] = spoilt
        y = op(*inputs, **attrs)[0]
        places = np.argwhere(~np.isfinite(y))[:, [axes.index(axis) for axis in "NCHW"]]
        return sorted(map(tuple, places.tolist()))

    assert reached(FORWARD, 0, 1, 2, 8, 3) == [(1, 2, 4, 1), (1, 2, 4, 2)]
    assert reached(INPUT, 2, 0, 4, 0, 4) == [(0, 4, h, w) for h in (0, 1) for w in (7, 8)]
    assert reached(FILTER, 0, 1, 2, 8, 3) == [(2, 0, 1, 0), (2, 0, 1, 2)]
    # The middle tap alone reaches the even positions, and no others.
    even = range(0, 9, 2)
    assert reached(INPUT, 1, 3, 0, 1, 1) == [
        (n, 3, h, w) for n in (0, 1) for h in even for w in even
    ]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("filter", [(7, 5, 3, 3), (7, 5, 1, 1)])
def test_the_910b_copies_a_few_images_at_a_time(monkeypatch, order, filter):
    monkeypatch.setattr(tiling, "MOST_COPY_BYTES", 2 * 7 * 6 * 11 * 4)
    pads = (filter[2] // 2,) * 4
    with ascops.using("checked", platform="ascend910b"):
        plan = check(FILTER, (5, 5, 6, 11), filter, (1, 1), pads, orders=(order, order))
    assert plan.scratch["turned"].shape[0] == 2


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
@pytest.mark.parametrize("filter", [(5, 20, 1, 1), (5, 20, 3, 3), (20, 1, 3, 3)])
def test_a_16_bit_result_is_the_float32_one_rounded(dtype, filter):
    inputs, attrs = call(FILTER, (2, 20, 6, 7), filter, make=lambda s: normal(s).astype(dtype))
    (y,) = FILTER(*inputs, rounded=True, **attrs)
    assert y.tobytes() == FILTER(*inputs, **attrs)[0].astype(dtype).tobytes()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("filter", [(64, 64, 3, 3), (64, 1, 3, 3)])
def test_the_workspace_does_not_grow_with_the_images(order, filter):
    options = {"orders": (order, order), "make": described}
    inputs, attrs = call(FILTER, (640, 64, 512, 512), filter, **options)
    assert sum(FILTER.tiling(*inputs, **attrs).scratch_bytes.values()) <= 16 * 4 * np.prod(filter)


@pytest.mark.parametrize("filter", [(40, 48, 3, 3), (48, 1, 3, 3)])
def test_the_thread_count_changes_no_bit(filter):
    inputs, attrs = call(FILTER, (4, 48, 40, 40), filter)
    assert FILTER.tiling(*inputs, **attrs).launches[0].tiling["parts"] > 1
    results = set()
    for threads in 1, 2, 3:
        with ascops.using(ascops.CpuBackend(threads=threads)):
            results.add(FILTER(*inputs, **attrs)[0].tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("channels", [1, 2])
def test_offsets_beyond_two_to_the_31(channels):
    def zeros(shape):
        memory = mmap.mmap(-1, 2 * int(np.prod(shape)), flags=mmap.MAP_PRIVATE)
        return np.frombuffer(memory, np.float16).reshape(shape)

    layer = (3, 2, 1 << 15, 1 << 14), (2, channels, 1, 1), (63, 63)
    (x, size, dy), attrs = call(FILTER, *layer, make=zeros)
    x[2, 1, 0, 63 * 520, 63 * 260], dy[2, 1, 0, 520, 260] = 3, 5
    (y,) = FILTER(x, size, dy, **attrs)
    assert y.ravel()[-1] == y.sum() == 15

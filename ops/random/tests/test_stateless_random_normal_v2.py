import dataclasses

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, DTypeError, ShapeError, TensorDesc, TilingError
from ascops_devkit.testing import assert_matches_reference

V2 = ascops.get("StatelessRandomNormalV2")
STATE = (42, [5, 6], 1)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ([3, 0, 5], (3, 0, 5)),
        (np.int32([7]), (7,)),
        ([], ()),
        ((3,), (-1, -1, -1)),
        ((0,), ()),
        ((-1,), (-2,)),
        ((-2,), (-2,)),
    ],
)
def test_shape_comes_from_the_values_or_their_count(shape, expected):
    assert V2.infer_shape(shape, (1,), (2,), ()) == (expected,)
    assert V2.infer_shape(shape, (-2,), (-1,), (-1,)) == (expected,)


@pytest.mark.parametrize(
    ("attrs", "expected"),
    [({}, "float32"), ({"dtype": "float16"}, "float16"), ({"dtype": 27}, "bfloat16")],
)
def test_dtype_comes_from_the_attribute(attrs, expected):
    assert V2.infer_dtype("int32", "uint64", "uint64", "int32", **attrs) == (np.dtype(expected),)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"alg": 2}, ArgumentError, "alg must be 1 .* alg is 2"),
        ({"alg": np.int32([1, 1])}, ShapeError, "alg must hold one element"),
        ({"key": [1, 2]}, ShapeError, "key must hold one element"),
        ({"key": -1}, ArgumentError, "key must be within the range of uint64"),
        ({"key": np.int64([1])}, DTypeError, "key must be uint64"),
        ({"counter": [0]}, ShapeError, r"counter must have shape \(2,\).* \(1,\)"),
        ({"shape": np.int64([[2, 2]])}, ShapeError, "shape must have rank 1"),
        ({"shape": [-1]}, ShapeError, r"sizes of 0 or more: it holds \(-1,\)"),
        ({"shape": [-2]}, ShapeError, "sizes of 0 or more"),
        ({"shape": [1] * 9}, ShapeError, "at most 8 sizes: it holds 9"),
        ({"shape": [2**32, 2**32]}, ShapeError, r"at most 2\^40"),
    ],
)
def test_bad_input_is_refused_before_writing(changes, error, message):
    inputs = {"shape": [4], "key": 1, "counter": [0, 0], "alg": 1} | changes
    out = np.zeros(4, np.float32)
    with pytest.raises(error, match=rf"\[StatelessRandomNormalV2\].*{message}"):
        V2(*inputs.values(), out=out)
    assert not out.any()


def test_float64_is_refused():
    with pytest.raises(DTypeError, match="dtype is float64"):
        V2([4], *STATE, dtype="float64")


def test_tiling_fills_the_950_and_keeps_host_one_thread_wide():
    chip = V2.tiling([1 << 24], *STATE, platform="ascend950")
    assert (chip.variant, chip.cores, chip.launches[0].threads) == ("flat", 64, 512)
    assert V2.tiling([1 << 24], *STATE).launches[0].threads == 1
    assert V2.tiling([100], *STATE).cores == 1


def test_tiling_counts_past_32_bits():
    shape = TensorDesc((2,), "int64", values=(1 << 20, 1 << 15))
    assert V2.tiling(shape, *STATE).launches[0].tiling["elements"] == 1 << 35


@pytest.mark.parametrize("size", [0, 8])
def test_a_chip_without_simt_is_refused(size):
    with pytest.raises(TilingError, match="needs SIMT, which ascend910b lacks"):
        V2.tiling([size], *STATE, platform="ascend910b")


@pytest.mark.parametrize("field", ["ub_bytes", "simt_ub_bytes"])
def test_too_little_ub_is_reported_in_bytes(field):
    tiny = dataclasses.replace(ascops.platform("ascend950"), **{field: 100})
    with pytest.raises(TilingError, match=r"needs 896 bytes of UB.* 100 available"):
        V2.tiling([1000], *STATE, platform=tiny)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_sizes_around_a_block_and_a_tile(isa, dtype):
    for shape in ([], [0], [3, 0], [1], [3], [5], [9], [1023], [1024], [1025], [7, 4099]):
        assert_matches_reference(V2, shape, *STATE, dtype=dtype)


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
def test_16_bit_values_are_the_float32_ones_rounded(isa, dtype):
    (wide,), (narrow,) = V2([20_001], *STATE), V2([20_001], *STATE, dtype=dtype)
    assert narrow.tobytes() == wide.astype(dtype).tobytes()


def test_a_value_ignores_shape_tiling_and_threads(isa):
    state = (42, [2**32 - 777, 6], 1)
    (whole,) = V2([60_000], *state)
    np.testing.assert_array_equal(V2([3, 7, 11], *state)[0].ravel(), whole[:231])
    for threads, cores, ub_bytes in ((1, 1, 640), (2, 7, 2048), (3, 64, 65_536)):
        platform = dataclasses.replace(ascops.platform("host"), cores=cores, ub_bytes=ub_bytes)
        with ascops.using(ascops.CpuBackend(isa=isa, threads=threads), platform):
            np.testing.assert_array_equal(V2([60_000], *state)[0], whole)


def test_a_value_ignores_the_platform():
    state = (42, [2**64 - 777, 6], 3)
    (host,) = V2([9001], *state)
    with ascops.using("checked", "ascend950"):
        np.testing.assert_allclose(V2([9001], *state)[0], host, rtol=0, atol=2e-6)


def test_the_low_half_of_the_counter_skips_blocks():
    np.testing.assert_array_equal(V2([9], 1, [25, 0], 1)[0], V2([109], 1, [0, 0], 1)[0][100:])


@pytest.mark.large
def test_more_than_2_to_the_31_elements():
    (y,) = V2([2**31 + 4099], 1, [0, 0], 1, dtype="float16")
    (tail,) = V2([8195], 1, [2**29 - 1024, 0], 1, dtype="float16")
    np.testing.assert_array_equal(y[-8195:], tail)

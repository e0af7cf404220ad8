import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ascops
from ascops import ArgumentError, DTypeError, ShapeError
from ascops_random import normal
from ascops_random._functions import pieces

V3 = ascops.get("StatelessRandomNormalV3")
DTYPES = ["float32", "float16", "bfloat16", "float64"]


def values(shape, dtype="float32", seed=0):
    return np.random.default_rng(seed).uniform(0.5, 2, shape).astype(dtype)


def scaled(mean, std, shape, dtype):
    """The standard stream, scaled and shifted by NumPy in `dtype`."""
    z = normal(size=shape, seed=1, offset=2, dtype=dtype)
    return z * np.asarray(std).astype(dtype) + np.asarray(mean).astype(dtype)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE", 8)


@pytest.mark.parametrize(("mean", "std"), [(0.0, 1.0), (0.3, 1.7)])
def test_seed_is_the_key_and_offset_the_high_half_of_the_counter(mean, std):
    (expected,) = V3([3, 5], 42, [0, 4], mean, std)
    np.testing.assert_array_equal(normal(mean, std, (3, 5), seed=42, offset=4), expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_negative_seeds_and_offsets_are_read_as_uint64(dtype):
    signed = normal(size=5, seed=np.int64(-1), offset=-2, dtype=dtype)
    unsigned = normal(size=5, seed=2**64 - 1, offset=np.uint64(2**64 - 2), dtype=dtype)
    np.testing.assert_array_equal(signed, unsigned)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("mean", "std", "size", "shape"),
    [
        ((2, 3), (1,), None, (2, 3)),
        ((), (), None, ()),
        ((1, 1), (5,), None, (1, 5)),
        ((7, 1), (1, 9), None, (7, 9)),
        ((7, 9), (7, 9), None, (7, 9)),
        ((5, 1, 11), (3, 1), (2, 5, 3, 11), (2, 5, 3, 11)),
        ((0, 1), (4,), None, (0, 4)),
        ((1,), (0,), None, (0,)),
    ],
)
def test_each_element_of_a_broadcast_has_its_own_draw(small_pieces, dtype, mean, std, size, shape):
    mean, std = values(mean, dtype), values(std, dtype, seed=1)
    y = normal(mean, std, size, seed=1, offset=2)
    np.testing.assert_array_equal(y, scaled(mean, std, shape, dtype), strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("mean", "std"), [(0.1, 3), (0.1, values(9)), (values(9, "float64"), 0)])
def test_numbers_and_arrays_mix_in_any_dtype(dtype, mean, std):
    y = normal(mean, std, 9, seed=1, offset=2, dtype=dtype)
    np.testing.assert_array_equal(y, scaled(mean, std, 9, dtype), strict=True)


@pytest.mark.parametrize(
    ("mean", "std", "expected"),
    [
        (0, np.float64(1), "float32"),
        (values(2, "float16"), 1.0, "float16"),
        (0.0, values(2, "bfloat16"), "bfloat16"),
        (np.float16(0), 1, "float16"),
        (values(2, "float16"), values(2, "bfloat16"), "float32"),
        (values(2, "float16"), values((), "float32"), "float32"),
        (values(2, "bfloat16"), values(1, "float64"), "float64"),
        (values(2, ">f4"), 1.0, "float32"),
    ],
)
def test_the_arrays_decide_the_dtype(mean, std, expected):
    assert normal(mean, std, seed=0).dtype == np.dtype(expected)


@pytest.fixture
def plans():
    """Those that the back end has been asked to prepare."""
    plans = []

    class Recording(ascops.CpuBackend):
        def prepare(self, operator, plan):
            plans.append(plan)
            return super().prepare(operator, plan)

    with ascops.using(Recording()):
        yield plans


@pytest.mark.parametrize("operands", [(0, 1), (0.3, 1.7), (values(6), values(1, "float16"))])
def test_a_new_seed_or_offset_needs_no_new_plan(plans, operands):
    states = [(0, 0), (0, 1), (5, 1), (2**64 - 1, 2**63), (-2, np.int64(-3))]
    drawn = {normal(*operands, 6, seed=seed, offset=offset).tobytes() for seed, offset in states}
    assert (len(drawn), len(plans)) == (len(states), 1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_known_kind_of_call_still_has_its_values_checked(dtype):
    std = values(6, dtype)
    for good, bad in [(1.0, -1.0), (std, -std)]:
        normal(0.0, good, 6, seed=0, dtype=dtype)
        with pytest.raises(ArgumentError, match="std must be 0 or more"):
            normal(0.0, bad, 6, seed=0, dtype=dtype)
    with pytest.raises(ShapeError, match=r"size is 6\.0"):
        normal(0.0, 1.0, 6.0, seed=0, dtype=dtype)


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize("dtype", DTYPES[1:3])
@pytest.mark.parametrize("std", [values(2051, seed=1), values(1)], ids=["arrays", "mixed"])
def test_16_bit_operands_give_the_values_of_widened_ones(backend, dtype, std):
    mean, std = values(2051, dtype), std.astype(dtype)
    with ascops.using(backend):
        y = normal(mean, std, seed=42)
        (expected,) = V3(
            [2051], 42, [0, 0], *(a.astype("float32") for a in (mean, std)), dtype=dtype
        )
    assert y.tobytes() == expected.tobytes()


def test_a_one_element_operand_stays_a_scalar(plans):
    normal(values((2, 3)), values((1, 1), "float16"), seed=0)
    (tiling,) = [plan.launches[0].tiling for plan in plans]
    assert (tiling["mean_is_tensor"], tiling["stdev_is_tensor"]) == (True, False)


LAYOUTS = {
    "contiguous": lambda a: a.copy(),
    "transposed": np.asfortranarray,
    "reversed": lambda a: a[::-1].copy()[::-1],
    "stepped": lambda a: a.repeat(2, -1)[..., ::2],
    "unaligned": lambda a: np.ndarray(a.shape, a.dtype, bytearray(b"." + a.tobytes()), 1),
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_the_same_values(small_pieces, dtype, layout):
    mean, std = values((3, 5, 7), dtype), values((3, 5, 7), dtype, seed=1)
    out = layout(np.zeros_like(mean))
    assert normal(layout(mean), layout(std), seed=1, offset=2, out=out) is out
    np.testing.assert_array_equal(out, scaled(mean, std, out.shape, dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("view", [np.s_[...], np.s_[::-1], np.s_[0], np.s_[0, :1]], ids=str)
def test_out_may_overlap_the_operands(small_pieces, dtype, view):
    out = values((6, 7), dtype)
    expected = scaled(out[view], out[view], out.shape, dtype)
    normal(out[view], out[view], seed=1, offset=2, out=out)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"std": -1}, ArgumentError, "std must be 0 or more: std is -1"),
        ({"std": np.nan}, ArgumentError, "std is nan"),
        ({"std": np.float16([[1], [-2]])}, ArgumentError, r"std\[1, 0\] is -2"),
        ({"std": np.array([1, np.nan, 1], "bfloat16")}, ArgumentError, r"std\[1\] is nan"),
        ({"std": np.float32(-1)}, ArgumentError, "std is -1"),
        ({"mean": 1e39}, ArgumentError, r"mean must be within the range of float32.* 1e\+39"),
        ({"mean": 10**5000}, ArgumentError, "mean must fit a float"),
        ({"mean": [0.0]}, DTypeError, "mean must be a number or a NumPy array"),
        ({"mean": np.arange(3)}, DTypeError, "mean must be float32.* mean is int64"),
        ({"mean": np.ma.zeros(3)}, ArgumentError, "masked"),
        ({"mean": np.zeros(2)}, ShapeError, r"mean is \(2,\), out is \(2, 3\)"),
        ({"std": np.ones((1, 1, 1))}, ShapeError, "std must broadcast to out"),
        ({"size": (3, 2)}, ShapeError, r"out is \(2, 3\), size is \(3, 2\)"),
        ({"size": -1}, ShapeError, "size is -1"),
        ({"size": 2.0}, ShapeError, "size is 2.0"),
        ({"size": (1,) * 9, "out": None}, ShapeError, "at most 8 axes"),
        ({"size": (0, 2**62), "out": None}, ShapeError, r"2\^40 elements"),
        ({"seed": None}, ArgumentError, "seed must be an int.* seed is None"),
        ({"seed": 2**64}, ArgumentError, "seed must be an int of at most 64 bits"),
        ({"offset": 1.0}, ArgumentError, "offset is 1.0"),
        ({"dtype": "int32"}, DTypeError, "dtype is int32"),
        ({"dtype": "flaot"}, DTypeError, "dtype is 'flaot'"),
        ({"dtype": "float64"}, DTypeError, "out is float32, dtype is float64"),
        ({"out": [0.0]}, ArgumentError, "out must be a NumPy array"),
        ({"out": np.zeros(3, "int32")}, DTypeError, "out is int32"),
        ({"out": np.broadcast_to(0.0, 3)}, ArgumentError, "read-only"),
        ({"out": as_strided(np.zeros(3), (2, 2), (8, 8))}, ArgumentError, "must not overlap"),
    ],
)
def test_bad_input_is_refused_before_writing(arguments, error, message):
    out = np.zeros((2, 3), np.float32)
    with pytest.raises(error, match=rf"\[normal\] .*{message}"):
        normal(**{"seed": 0, "out": out} | arguments)
    assert not out.any()


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_std_of_either_zero_gives_the_mean(dtype):
    assert normal(2, np.array([0.0, -0.0], dtype), seed=0).tolist() == [2, 2]


def test_equal_sizes_do_not_make_a_broadcast():
    with pytest.raises(ShapeError, match=r"mean is \(2, 3\), std is \(6,\)"):
        normal(values((2, 3)), values(6), seed=0)


@pytest.mark.parametrize(
    ("dtype", "operand", "order", "buffers"),
    [
        ("float32", (), "C", 0),
        ("float32", (2048, 2048), "C", 0),
        ("float64", (2048, 2048), "C", 0),
        ("bfloat16", (2048, 2048), "C", 0),
        ("float16", (2048,), "C", 1),
        ("float32", (2048,), "F", 3),
    ],
)
def test_temporaries_are_a_few_small_buffers(dtype, operand, order, buffers):
    out, ones = np.empty((2048, 2048), dtype, order), np.ones(operand, dtype)
    tracemalloc.start()
    try:
        normal(ones, ones, seed=0, out=out)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (buffers + 0.25) * 2**21

"""Reductions, running sums, broadcasts and progressions against NumPy."""

import numpy as np
import pytest

SHAPES = [(1, 1), (5, 3), (37, 32), (3, 601), (61, 11)]
REDUCTIONS = [
    ("ReduceSum", "f4", np.sum),
    ("ReduceMean", "f4", np.mean),
    ("ReduceProd", "f4", np.prod),
    ("ReduceMin", "f4", np.min),
    ("ReduceMax", "f2", np.max),
    ("ReduceAny", "u1", np.any),
    ("ReduceAll", "u1", np.all),
]


def padded(x):
    """With rows of whole blocks, whose padding would spoil any result."""
    fill = np.nan if x.dtype.kind == "f" else 7
    return np.pad(x, ((0, 0), (0, -x.shape[1] % (32 // x.itemsize))), constant_values=fill)


@pytest.mark.parametrize(("name", "dtype", "reference"), REDUCTIONS)
def test_reductions_by_pattern(rig, name, dtype, reference):
    random = np.random.default_rng(0)
    for shape in SHAPES:
        x = random.uniform(0.8, 1.2, shape).astype(dtype)
        if dtype == "u1":
            x = ((random.random(shape) < 0.05) ^ (name == "ReduceAll")).astype(dtype)
        elif x.size > 1:
            x[1, 1], x[2, 2] = np.nan, np.inf
        # The 950 goes by the shape alone.
        given = x if rig.chip == "ascend950" else padded(x)
        for axis, pattern in enumerate(["RA", "AR"]):
            got = rig(name + pattern, dtype, *shape, True, a=given).results(y=shape[1 - axis])
            np.testing.assert_allclose(got, reference(x.astype("f8"), axis), 3e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_sums_of_long_integers_in_rows_that_adjoin(new_rig, shape):
    x = np.random.default_rng(0).integers(-(2**53), 2**53, shape)
    for axis, pattern in enumerate(["RA", "AR"]):
        got = new_rig("ReduceSum" + pattern, "i8", *shape, False, a=x).results(y=shape[1 - axis])
        np.testing.assert_array_equal(got, x.sum(axis))


@pytest.mark.parametrize(("name", "reference"), [("Sum", np.sum), ("Mean", np.mean)])
def test_sum_and_mean(rig, name, reference):
    for rows, n in SHAPES:
        x = np.random.default_rng(0).uniform(0, 50, (rows, n)).astype("f2")
        got = rig(name, "f2", rows, padded(x).shape[1], n, a=padded(x)).results(y=rows)
        np.testing.assert_allclose(got, reference(x.astype("f8"), 1), 5e-4)


def test_the_sum_of_xor_saturates(rig):
    a, b = np.random.default_rng(0).integers(0, 128, (2, 1001), "i2")
    for n in (1, 300, 1001):
        want = min((a ^ b)[:n].sum(), 32767)
        assert rig("ReduceXorSum", "i2", n, a=a, b=b).results(y=1) == want


@pytest.mark.parametrize("shape", [(1, 8), (9, 24), (3, 1096)])
def test_running_sums(rig, shape):
    x = np.random.default_rng(0).integers(-99, 99, shape).astype("f4")
    sums, last = rig("Along", "f4", *shape, a=x).results(y=x.size, z=shape[1])
    np.testing.assert_array_equal(sums.reshape(shape), x.cumsum(1))
    np.testing.assert_array_equal(last, x.cumsum(1)[-1])
    sums = rig("Down", "f4", *shape, a=x).results(y=x.size)
    np.testing.assert_array_equal(sums.reshape(shape), x.cumsum(0))


def any_bits(shape, dtype):
    return np.random.default_rng(0).integers(0, 2**62, shape).astype(f"u{np.dtype(dtype).itemsize}")


@pytest.mark.parametrize("dtype", ["f2", "u1"])
def test_broadcast_of_one_axis(rig, dtype):
    for name, to, source in ("Rows", (19, 96), (1, 96)), ("Columns", (41, 27), (41, 1)):
        x = any_bits(source, dtype)
        got = rig(name, dtype, *to, *source, a=x).results(y=(np.prod(to), x.dtype))
        np.testing.assert_array_equal(got.reshape(to), np.broadcast_to(x, to))


@pytest.mark.parametrize("dtype", ["f2", "u1", "i8"])
def test_broadcast_with_a_tiling(new_rig, dtype):
    for to, source in [
        ((700,), (1,)),
        ((3, 5, 7), (3, 5, 7)),
        ((3, 1, 5, 7, 9), (1, 1, 5, 1, 9)),
        ((2,) * 9, (2, 1) * 4 + (2,)),
        ((3, 0), (1, 1)),
    ]:
        x = any_bits(source, dtype)
        got = new_rig("Tiled", dtype, len(to), *to, *source, a=x).results(y=(np.prod(to), x.dtype))
        np.testing.assert_array_equal(got.reshape(to), np.broadcast_to(x, to))


@pytest.mark.parametrize("name", ["Arange", "ArithProgression"])
@pytest.mark.parametrize(("dtype", "step"), [("f2", 0.75), ("i2", 3)])
def test_progressions(rig, name, dtype, step):
    got = rig(name, dtype, 1203, number=step).results(y=1203)
    np.testing.assert_array_equal(got, (np.arange(1203) * step - 5).astype(dtype))

"""The sorting calls against NumPy's stable sort."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascops

RECORD = np.dtype({"names": ["score", "index"], "formats": ["f2", "u4"], "offsets": [0, 4]})


def drawn(shape, dtype="f2"):
    """With many ties, and special values."""
    x = np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)
    if dtype == "f2":
        x[..., 3:9] = [np.inf, 0.0, np.nan, -0.0, -np.inf, 0.0][: x[..., 3:9].shape[-1]]
    return x


def order(x, descending, nans_first=None):
    nans = np.isnan(x) != (descending if nans_first is None else nans_first)
    return np.lexsort([-x.astype("f8") if descending else x, nans])


@pytest.mark.parametrize(("name", "run"), [("Whole", 1312), ("Runs", 32)])
def test_records(rig, name, run):
    x, indices = drawn(1312), np.arange(1312, dtype="u4") * 3
    places = (order(x.reshape(-1, run), True) + np.arange(0, 1312, run)[:, None]).ravel()
    records = rig(name, "f2", 1312, a=x, b=indices).results(w=(1312 * 8, "u1"))
    assert_array_equal(records.view(RECORD)["score"], x[places])
    assert_array_equal(records.view(RECORD)["index"], indices[places])
    scores, found = rig("Extract", "f2", 1312, w=records).results(y=1280, z=(1280, "u4"))
    assert_array_equal(scores, x[places][32:])
    assert_array_equal(found, indices[places][32:])


def test_a_negative_nan_is_the_last_record(rig):
    x, indices = np.arange(64, dtype="f2"), np.arange(64, dtype="u4")
    x[:2] = np.copysign(np.nan, -1), -np.inf
    records = rig("Whole", "f2", 64, a=x, b=indices).results(w=(64 * 8, "u1"))
    assert_array_equal(records.view(RECORD)["index"], indices[::-1])


@pytest.mark.parametrize("dtype", ["f2", "u1"])
@pytest.mark.parametrize("count", [0, 1, 1201])
def test_values(new_rig, dtype, count):
    x = drawn(count, dtype)
    assert (
        new_rig("Up", dtype, count, a=x).results(y=count).tobytes() == x[order(x, False)].tobytes()
    )
    values, places = new_rig("Down", dtype, count, a=x).results(y=count, z=(count, "u4"))
    assert_array_equal(places, order(x, True))
    assert_array_equal(values, x[places])


def test_long_integers(new_rig):
    x, indices = drawn(608, "i8") << 56, np.arange(608) << 40
    values, found = new_rig("Indexed", "i8", 608, a=x, b=indices).results(y=608, z=608)
    assert_array_equal([values, found], [np.sort(x), indices[order(x, False)]])
    values, found = new_rig("Least", "i8", 608, 5, a=x).results(y=5, z=(5, "i4"))
    assert_array_equal([values, found], [np.sort(x)[:5], order(x, False)[:5]])


@pytest.mark.parametrize("largest", [False, True])
def test_top_k(rig, largest):
    x, indices, finished = drawn((3, 608)), np.arange(608, dtype="i4") + 7, np.array([0, 1, 0], "?")
    rig("TopK", "f2", 3, 601, 608, 19, largest, a=x, b=indices, c=finished)
    values, found = rig.results(y=3 * 32, z=(3 * 24, "i4"))
    places = order(x[:, :601], largest, nans_first=True)[:, :19]
    assert_array_equal(values.reshape(3, 32)[:, :19], np.take_along_axis(x, places, 1))
    assert_array_equal(found.reshape(3, 24)[:, :19], np.where(finished[:, None], 601, places + 7))


def test_top_k_of_short_rows_is_packed(rig):
    x = drawn((9, 32))
    values, found = rig("Small", "f2", 9, 30, 32, 5, a=x).results(y=45, z=(45, "i4"))
    assert_array_equal(found.reshape(9, 5), order(x[:, :30], True)[:, :5])
    assert_array_equal(values.reshape(9, 5), np.take_along_axis(x, found.reshape(9, 5), 1))


def test_the_order_of_undefined_values_is_undefined(on):
    with pytest.raises(ascops.KernelError, match="UB that was never written"):
        on("ascend950")("Down", "u1", 64, blank="a", dropped="ay")


def test_records_must_fit_their_buffer(on):
    with pytest.raises(ascops.KernelError, match="Sort runs outside a UB buffer"):
        on("ascend910b")("Overrun", "f2", 2080)

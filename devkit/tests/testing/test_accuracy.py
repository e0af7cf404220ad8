import numpy as np
import pytest

from ascops import FLOATS, DTypeError
from ascops_devkit.testing import Cancellation, Float32Run, NormalSamples, stat_rel_err

FLOAT32, FLOAT16, BFLOAT16 = FLOATS
THRESHOLDS = [(FLOAT32, 2**-13), (FLOAT16, 2**-10), (BFLOAT16, 2**-7)]
GOLDEN = np.random.default_rng(0).uniform(1, 2, 100_003)
ALLOWANCES = [
    None,
    Cancellation(2 * GOLDEN),
    NormalSamples(rounded=[GOLDEN]),
    Float32Run(GOLDEN.astype(np.float32)),
]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_one_rounding_passes(dtype):
    result = stat_rel_err(GOLDEN.astype(dtype), GOLDEN, Cancellation(GOLDEN))
    assert result
    assert 0 < result.mere < result.mare
    assert result.allowed == 0


@pytest.mark.parametrize("allowance", ALLOWANCES, ids=lambda a: type(a).__name__)
@pytest.mark.parametrize(("dtype", "threshold"), THRESHOLDS, ids=str)
def test_a_single_wrong_tail_element_fails(dtype, threshold, allowance):
    for wrong in (GOLDEN[-1] * (1 + 11 * threshold), 0, np.nan, np.inf):
        actual = GOLDEN.astype(dtype)
        actual[-1] = wrong
        result = stat_rel_err(actual, GOLDEN, allowance)
        assert not result
        assert "element [100002]" in result.problem


@pytest.mark.parametrize(("dtype", "threshold"), THRESHOLDS, ids=str)
def test_the_limits_on_the_mean_and_the_largest_error(dtype, threshold):
    ones = np.ones(100, dtype)
    assert stat_rel_err(ones, np.full(100, 1 + 0.9 * threshold))
    assert "mean" in stat_rel_err(ones, np.full(100, 1 + 1.1 * threshold)).problem
    assert stat_rel_err(ones, [1] * 99 + [1 / (1 + 9.5 * threshold)])
    assert "largest" in stat_rel_err(ones, [1] * 99 + [1 / (1 + 10.5 * threshold)]).problem


@pytest.mark.parametrize(
    ("dtype", "floor"), [(FLOAT32, 2**-23), (FLOAT16, 2**-11), (BFLOAT16, 2**-8)], ids=str
)
def test_the_floor(dtype, floor):
    assert stat_rel_err(np.array([floor], dtype), [0.0]).mare == 1


def test_values_that_are_not_finite_must_meet_their_like():
    kinds = [np.nan, np.inf, -np.inf, 1.0]
    for i, actual in enumerate(kinds):
        for j, expected in enumerate(kinds):
            assert bool(stat_rel_err(np.float32([actual]), [expected])) == (i == j)


def test_matching_nans_do_not_dilute_the_mean():
    assert not stat_rel_err(np.float32([np.nan] * 99 + [1.0002]), [np.nan] * 99 + [1])


def test_overflow_is_expected_exactly_where_rounding_gives_it():
    assert stat_rel_err(np.float16([65504, np.inf, -np.inf]), [65519.9, 65520, -1e9])
    assert not stat_rel_err(np.float16([65504]), [65520.0])
    assert not stat_rel_err(np.float16([np.inf]), [65519.0])


def test_integers_shapes_and_other_dtypes():
    assert stat_rel_err(np.int64([2**60]), np.int64([2**60]))
    assert not stat_rel_err(np.int64([2**60]), np.int64([2**60 + 1]))
    assert stat_rel_err(np.float32([]), [])
    assert "shape is (2, 1), not (2,)" in stat_rel_err(np.ones((2, 1), "f4"), [1, 1]).problem
    with pytest.raises(DTypeError, match="it is float64"):
        stat_rel_err(np.ones(1), [1])


def test_cancellation_excuses_eight_roundings_of_the_terms_and_counts_them():
    terms, expected = Cancellation([4, 4]), [0, 1]
    assert not stat_rel_err(np.float32([2**-19, 1]), expected)
    result = stat_rel_err(np.float32([2**-19, 1]), expected, terms)
    assert result
    assert result.allowed == 1
    assert not stat_rel_err(np.float32([1.1 * 2**-19, 1]), expected, terms)


@pytest.mark.parametrize("magnitude", [np.inf, np.nan])
def test_a_term_that_is_not_finite_excuses_nothing(magnitude):
    assert not stat_rel_err(np.float32([2]), [1], Cancellation(magnitude))


def test_normal_samples_get_a_unit_for_each_rounding_to_16_bits():
    assert stat_rel_err(np.float32([2.9e-5]), [0], NormalSamples(std=-3))
    assert not stat_rel_err(np.float32([3.1e-5]), [0], NormalSamples(std=3, rounded=[1e4]))
    assert stat_rel_err(np.float16([2**-7]), [0], NormalSamples(rounded=[4, -4]))
    assert not stat_rel_err(np.float16([2**-7]), [0], NormalSamples(rounded=[4]))


def test_a_float32_run_excuses_twice_its_largest_error():
    run, expected = Float32Run([0, 1.01, np.nan]), [0, 1, np.nan]
    assert stat_rel_err(np.float32([0.019, 1, np.nan]), expected, run)
    assert not stat_rel_err(np.float32([0.021, 1, np.nan]), expected, run)


def test_an_allowed_error_may_cross_the_point_of_overflow():
    allowance, largest = Cancellation(65520.0), np.float16([-65504])
    assert not stat_rel_err(np.float16([-np.inf]), [-65519.9994])
    assert stat_rel_err(np.float16([-np.inf]), [-65519.9994], allowance).allowed == 1
    assert stat_rel_err(largest, [-65520.0001], allowance)
    assert not stat_rel_err(np.float16([np.inf]), [-65519.9994], allowance)
    assert not stat_rel_err(np.float16([-np.inf]), [-65519.0], allowance)
    assert not stat_rel_err(largest, [-65521.0], allowance)


def test_wrong_integers_are_shown_with_every_digit():
    comparison = stat_rel_err(np.int64([10**12 + 1]), np.int64([10**12]))
    assert "is 1000000000001, not 1000000000000" in comparison.problem

"""Uniform, Bernoulli and multinomial samples.

The statistical tests are seeded. A true sampler fails one less than once in 1,000 seeds.
"""

import itertools
import math

import numpy as np
import pytest

import ascops
from ascops import FLOATS
from ascops_random import bernoulli, multinomial, uniform
from ascops_random._shared.reference import philox

UNIFORM = ascops.get("StatelessRandomUniformV2")
BERNOULLI = ascops.get("StatelessBernoulli")
MULTINOMIAL = ascops.get("StatelessSampleMultinomial")

# With seed 0, the offsets whose first word has its high 31 bits all 0, and all 1.
LEAST, GREATEST = 84_170_650, 5_306_765_133


def assert_counts(counts, chances):
    """Pearson's test, with Wilson and Hilferty's approximation."""
    expected = np.sum(counts) * np.divide(chances, np.sum(chances))
    freedom = len(expected) - 1
    cube_root = (np.sum((counts - expected) ** 2 / expected) / freedom) ** (1 / 3)
    assert abs(cube_root - 1 + 2 / (9 * freedom)) < 3.5 * math.sqrt(2 / (9 * freedom))


@pytest.mark.parametrize(("dtype", "bits"), list(zip(FLOATS, (23, 10, 7), strict=True)))
def test_a_uniform_is_the_low_bits_of_its_word(isa, dtype, bits):
    words = (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)  # Philox's known answer for zeros.
    (y,) = UNIFORM([4], 0, [0, 0], 1, dtype=dtype)
    assert y.tolist() == [word % 2**bits / 2**bits for word in words]


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_interval_is_open(dtype):
    for y in (
        uniform(size=1 << 20, seed=1, dtype=dtype),
        *UNIFORM([1 << 20], 1, [0, 0], 1, dtype=dtype),
    ):
        assert 0 <= y.min() < 1e-4
        assert 0.99 < y.max() < 1
    y = uniform(2**14, 2**14 + 256, 1 << 20, seed=1, dtype=dtype)
    assert (y.min(), y.max() < 2**14 + 256) == (2**14, True)
    assert uniform(3, 3, 2, seed=1, dtype=dtype).tolist() == [3, 3]


def test_uniforms_are_even_and_independent():
    y = uniform(-3, 5, 1 << 20, seed=2)
    cells = ((y + 3) * 4).astype(int)
    other = (uniform(0, 32, y.size, seed=2, offset=1)).astype(int)
    for a, b in ((cells[::2], cells[1::2]), (cells[4:], cells[:-4]), (cells, other)):
        assert_counts(np.bincount(32 * a + b), np.ones(1024))


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_narrow_uniforms_have_no_bias(dtype):
    """With only a mantissa's bits, bfloat16 weights would be off by 1/128 of their bound."""
    y = uniform(-1, 1, 1 << 20, seed=3, dtype=dtype).astype(np.float64)
    assert abs(y.mean()) < 4 / math.sqrt(3 * y.size)


def test_small_probabilities():
    assert not bernoulli(0, 1 << 26, seed=4, dtype=bool).any()
    ones = bernoulli(np.array(2**-12, "bfloat16"), 1 << 22, seed=4)
    assert abs(np.count_nonzero(ones) - 1024) < 4 * 32


def test_certainties_hold_at_the_extreme_words(isa):
    for offset, word in ((LEAST, 0), (GREATEST, 2**31 - 1)):
        assert philox(np.uint64([0]), np.uint64([0, offset]), 1)[0, 0] // 2 == word
        assert [bernoulli(p, seed=0, offset=offset) for p in (0, 1)] == [0, 1]


def test_each_element_has_its_own_probability():
    p = np.array([0, 0.001, 0.25, 0.9, 1], np.float32)
    y = bernoulli(p, (1 << 18, 5), seed=5, dtype="int8")
    assert (abs(y.mean(0) - p) <= 4 * np.sqrt(p * (1 - p) / len(y))).all()
    assert abs(np.corrcoef(y[:, 2], y[:, 3])[0, 1]) < 4 / math.sqrt(len(y))
    full = np.tile(p, (len(y), 1))
    assert bernoulli(full, seed=5, out=full) is full
    np.testing.assert_array_equal(full, y)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("offset", "expected"), [(LEAST, 1), (GREATEST, 100)])
def test_zero_weights_are_never_drawn(isa, dtype, offset, expected):
    weights = np.array([0, *[0.01] * 100, 0], dtype)
    cumulative = np.cumsum(weights, dtype=np.float32).astype(dtype)
    assert MULTINOMIAL(cumulative, 0, offset, num_samples=1)[0] == expected
    for replacement in (False, True):
        assert multinomial(weights, 1, replacement, seed=0, offset=offset) == expected


def test_millions_of_equal_weights_have_equal_chances():
    classes = 3 << 20
    y = multinomial(np.ones(classes, np.float32), classes, True, seed=6)
    # Chances of 5 or 6 in 2^24, as one 24-bit uniform gives, would add 0.008 to the variance.
    assert np.bincount(y, minlength=classes).var() == pytest.approx(1, abs=0.0035)
    assert_counts(np.bincount(y >> 14), np.ones(192))


@pytest.mark.parametrize("scale", [1, 2.0**-149, 1e33])
def test_chances_follow_the_weights(scale):
    weights = np.arange(1, 131) % 17 + 1
    y = multinomial((weights * scale).astype(np.float32), 1 << 17, True, seed=7)
    assert_counts(np.bincount(y), weights)


def test_chances_follow_a_cumulative_distribution():
    weights = np.arange(1, 131) % 17 + 1
    x = (weights.cumsum() / weights.sum()).astype(np.float32)
    assert_counts(np.bincount(MULTINOMIAL(x, 8, 0, num_samples=1 << 17)[0]), weights)


def test_without_replacement_each_order_has_its_chance():
    weights = np.array([1, 2, 0, 3, 4], np.float32)
    y = multinomial(np.tile(weights, (1 << 16, 1)), 3, seed=9)
    orders, counts = np.unique(y, axis=0, return_counts=True)
    assert orders.tolist() == list(map(list, itertools.permutations((0, 1, 3, 4), 3)))
    a, b, c = weights[orders].T
    assert_counts(counts, a / 10 * b / (10 - a) * c / (10 - a - b))


def test_tiny_weights_come_once_the_large_are_gone():
    weights = np.array([1e-20, 1e30, -0.0, 1e-44, 1], np.float32)
    assert multinomial(weights, 4, seed=10).tolist() == [1, 4, 0, 3]


def floats(*values):
    return np.array(values, np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: uniform(2, 1, seed=1), r"\[uniform\] the bounds .* are 2.0 and 1.0"),
        (lambda: uniform(-4e4, 4e4, seed=1, dtype="float16"), "finite in float16"),
        (lambda: uniform(seed=1, dtype="float64"), "dtype is float64"),
        (lambda: uniform(size=2, seed=1, out=floats(1)), r"must have shape \(2,\)"),
        (lambda: bernoulli(1 + 1e-9, seed=1), r"\[bernoulli\] p must be from 0 to 1"),
        (lambda: bernoulli(floats(0, -0.0, math.nan), seed=1), r"prob\[2\] is nan"),
        (lambda: bernoulli(floats(0, -1e-30), seed=1), r"prob\[1\] is -1"),
        (lambda: bernoulli(floats(0, 1), 3, seed=1), r"broadcast .* p is \(2,\)"),
        (lambda: BERNOULLI([3, 2], floats(0, 1), 1, 0), "not broadcast"),
        (lambda: multinomial(floats(1, -1), seed=1), r"\[multinomial\] .* x\[1\] is -1"),
        (lambda: multinomial(floats(1, math.inf), seed=1), r"x\[1\] is inf"),
        (lambda: multinomial(floats([1, 0], [0, -0.0]), seed=1), "above 0: row 1"),
        (lambda: multinomial(floats(1, 0, 1), 3, seed=1), "at least 3 of its weights above 0"),
        (lambda: multinomial(floats(1, 1), 3, seed=1), r"from 3 to 2\^24 classes"),
        (lambda: multinomial(floats(3e38, 3e38), seed=1), "finite in float32"),
        (lambda: multinomial(floats(1), 0, seed=1), "num_samples is 0"),
        (lambda: MULTINOMIAL(floats(0.5, 0.4, 1), 1, 0, num_samples=1), "never fall"),
        (lambda: MULTINOMIAL(floats(1, 2), 1, 0, num_samples=1), "end within 1/64 of 1"),
        (lambda: MULTINOMIAL(floats(1), 1, 0, num_samples=1, replacement=False), "from_weights"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ascops.AscopsError, match=message):
        call()

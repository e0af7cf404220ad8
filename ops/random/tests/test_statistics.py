"""Seeded, so they never flake. A true normal exceeds each limit less than once in 1,000 seeds."""

import itertools
import math

import numpy as np
import pytest

from ascops_random import normal

COUNT = 1 << 18

each_stream = pytest.mark.parametrize("dtype", ["float32", "float64"])


def standardised(dtype, count=COUNT, **state):
    return (normal(3.0, 0.5, count, dtype=dtype, **state).astype(np.float64) - 3) * 2


def assert_independent(a, b):
    """Neither the values nor their squares are correlated."""
    for power in (1, 2):
        assert abs(np.corrcoef(a**power, b**power)[0, 1]) < 4.5 / math.sqrt(a.size)


@each_stream
@pytest.mark.parametrize(
    ("power", "moment", "variance"), [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]
)
def test_moments(dtype, power, moment, variance):
    z = standardised(dtype, seed=1)
    assert abs(np.mean(z**power) - moment) < 4 * math.sqrt(variance / COUNT)


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"])
def test_kolmogorov_smirnov(dtype):
    z = np.sort(normal(size=COUNT, seed=2, dtype=dtype).astype(np.float64))
    cdf = np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in z.tolist()])
    distance = np.abs(cdf - (np.arange(COUNT) + 0.5) / COUNT).max() + 0.5 / COUNT
    assert distance < 2.1 / math.sqrt(COUNT)


@each_stream
def test_tails(dtype):
    z = standardised(dtype, 1 << 21, seed=3)
    for edge in (3, 4):
        expected = z.size * math.erfc(edge / math.sqrt(2))
        assert abs(np.count_nonzero(abs(z) > edge) - expected) < 4 * math.sqrt(expected)


@each_stream
@pytest.mark.parametrize("name", ["offset", "seed"])
def test_streams_are_independent(dtype, name):
    streams = [standardised(dtype, **{"seed": 4, name: each}) for each in (0, 1, 4, 2**32)]
    for a, b in itertools.combinations(streams, 2):
        assert_independent(a, b)


@each_stream
def test_an_offset_is_not_a_shift(dtype):
    first, second = (standardised(dtype, seed=5, offset=each) for each in (0, 1))
    for lag in (1, 2, 4):
        assert_independent(first[lag:], second[:-lag])


@each_stream
@pytest.mark.parametrize("lag", [1, 2, 4, 512, 1024])
def test_neighbours_are_independent(dtype, lag):
    z = standardised(dtype, seed=6)
    assert_independent(z[lag:], z[:-lag])

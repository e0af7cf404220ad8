"""The statistical tests are seeded. A true sampler fails one less than once in 1,000 seeds."""

import math

import numpy as np
import pytest

import ascops
from ascops import FLOATS
from ascops_devkit.testing import assert_matches_reference
from ascops_random import dropout, dropout_grad

DROP_OUT, GRAD = ascops.get("DropOutV3"), ascops.get("DropOutV3Grad")
ONES = np.ones(1 << 22, np.float32)


def kept(p, size=ONES.size, **state):
    return np.unpackbits(dropout(ONES[:size], p, **state)[1], count=size, bitorder="little")


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_ends_of_p(isa, dtype):
    x = np.array([1, -2], dtype)
    y, mask = dropout(x, 1, seed=1)
    assert y.tolist() == dropout_grad(x, mask, 1).tolist() == [0, 0]
    y, mask = dropout(x, 0, seed=1)
    assert y.tolist() == dropout_grad(x, mask, 0).tolist() == [1, -2]


def test_a_bit_for_each_element_from_the_lowest(isa):
    mask = np.array([0b101, 0b10, *[0] * 14], np.uint8)
    (grad_x,) = GRAD(np.arange(1, 11, dtype=np.float32), mask, 2.0)
    assert grad_x.tolist() == [2, 0, 6, 0, 0, 0, 0, 0, 0, 20]


def test_the_stream_stays(isa):
    # The first word of Philox's known answer for zeros holds each uniform's highest bit.
    assert dropout(ONES[:32], 0.5, seed=0)[1][:4].view("<u4") == 0x6627E8D5


@pytest.mark.parametrize("p", [0.1, 0.3, 0.9999, 1 - 2**-40])
def test_the_gradient_has_the_same_factors(p):
    y, mask = dropout(ONES[:100_003], p, seed=2)
    np.testing.assert_array_equal(dropout_grad(ONES[:100_003], mask, p), y)
    np.testing.assert_allclose(y[y != 0], 1 / (1 - p), rtol=2e-7)


def test_a_dropped_infinity_is_nan_as_in_pytorch():
    y, _ = dropout(np.full(64, np.inf, np.float32), seed=3)
    np.testing.assert_array_equal(y, np.where(kept(0.5, 64, seed=3), np.inf, np.nan))


def test_a_bit_depends_only_on_its_position():
    np.testing.assert_array_equal(kept(0.3, 1001, seed=4), kept(0.3, seed=4)[:1001])
    x = ONES[:1001].astype("bfloat16").reshape(7, 143)
    assert dropout(x, 0.3, seed=4, out=x)[0] is x
    np.testing.assert_array_equal(x.ravel() != 0, kept(0.3, 1001, seed=4))


def test_uniforms_that_share_many_bits_with_p(isa):
    """Among 2^18 uniforms, some are settled only by their third byte."""
    assert_matches_reference(DROP_OUT, ONES[: 1 << 18], None, np.float64(0.1), 5, [0, 0])


def test_every_one_of_32_bits_counts(isa):
    """Halving finds the first element's uniform, which the reference then confirms."""
    low, high = 0, 2**32
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if kept(middle / 2**32, 1, seed=6) else (low, middle)
    masks = [
        DROP_OUT.reference(ONES[:1], None, np.array(p / 2**32), 6, [0, 0]) for p in (low, high)
    ]
    assert [mask[0] & 1 for _, mask in masks] == [1, 0]


@pytest.mark.parametrize("p", [2**-14, 1e-3, 0.1, 1 / 3, 0.5, 0.999])
def test_the_rate(p):
    dropped = ONES.size - np.count_nonzero(kept(p, seed=7))
    assert abs(dropped - p * ONES.size) < 4 * math.sqrt(ONES.size * p * (1 - p))


def test_bits_are_independent():
    size = 1 << 19
    bits = kept(0.3, size, seed=8)
    pairs = [(bits[lag:], bits[:-lag]) for lag in (1, 2, 8, 31, 32, 128, 1 << 15)]
    pairs += [(bits, kept(0.3, size, seed=9)), (bits, kept(0.3, size, seed=8, offset=1))]
    for a, b in pairs:
        assert abs(np.corrcoef(a, b)[0, 1]) < 4.5 / math.sqrt(a.size)
    # The elements of a word draw together, yet their count must be binomial.
    assert bits.reshape(-1, 32).sum(1).var() == pytest.approx(32 * 0.3 * 0.7, rel=0.045)


def test_the_gradient_needs_no_simt():
    x = ONES[:256]
    assert GRAD.tiling(x, np.zeros(32, np.uint8), 2.0, platform="ascend910b").variant == "flat"
    with pytest.raises(ascops.TilingError, match="SIMT"):
        DROP_OUT.tiling(x, None, 0.5, 1, [0, 0], platform="ascend910b")


def test_inference():
    assert DROP_OUT.infer_shape((3, 43), None, (), (1,), (2,)) == ((3, 43), (32,))
    assert DROP_OUT.infer_shape((3, -1), None, (), (1,), (-2,)) == ((3, -1), (-1,))
    assert GRAD.infer_shape((-2,), (16,), ()) == ((-2,),)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: dropout(x, 1.5, seed=1, out=x), r"\[dropout\] p must be from 0 to 1: p is 1.5"),
        (lambda x: dropout(x, math.nan, seed=1, out=x), "p is nan"),
        (lambda x: dropout(x, x, seed=1, out=x), "p must be a number"),
        (lambda x: dropout_grad(x, np.zeros(16, np.uint8), -1, out=x), "p is -1"),
        (lambda x: dropout_grad(x, np.zeros(1, np.uint8), out=x), r"be \(16,\): mask is \(1,\)"),
        (lambda x: DROP_OUT(x, [8], 0.5, 1, [0, 0], out=(x, None)), "noise_shape is reserved"),
        (lambda x: DROP_OUT(x, None, 0.5, 1, [4, 0], out=(x, None)), r"offset is \[4, 0\]"),
        (lambda x: DROP_OUT(x, None, 0.5, 1, [4], out=(x, None)), r"offset is \(1,\)"),
    ],
)
def test_refusals(call, message):
    x = np.ones(8, np.float32)
    with pytest.raises(ascops.AscopsError, match=message):
        call(x)
    assert (x == 1).all()

"""The headers' maths and conversions, on every instruction set that this machine can run."""

import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(scope="module", params=["portable", "avx2", "avx512", "neon"])
def apply(request, tmp_path_factory, toolchain):
    compiler, runner = toolchain(request.param)
    program = tmp_path_factory.mktemp(request.param) / "maths"
    subprocess.run([*compiler, Path(__file__).with_name("maths.cpp"), "-o", program], check=True)

    def apply(name, values, result=np.float32):
        command = [*runner, program, name]
        done = subprocess.run(command, input=values.tobytes(), capture_output=True, check=True)
        return np.frombuffer(done.stdout, result)

    return apply


def with_neighbours(values):
    bits = np.float32(values).view(np.uint32)
    near = np.concatenate([bits - 1, bits, bits + 1]).view(np.float32)
    return np.concatenate([near, -near])


# Every binade of both signs, the usual range densely, and where the methods change their course.
FLOATS = np.concatenate(
    [
        np.arange(0, 2**32, 65_521, dtype=np.uint64).astype(np.uint32).view(np.float32),
        np.linspace(-4, 4, 20_001, dtype=np.float32),
        np.linspace(-90, 90, 20_001, dtype=np.float32),
        with_neighbours([0, np.inf, np.nan, 0.785, 86.99, 87.25, 88.722839, 2**0.5, 0.5**0.5]),
        with_neighbours(2.0 ** np.arange(-149, 128)),
        with_neighbours(np.arange(400) / 4),
        with_neighbours(np.arange(400) * np.pi / 4),
        with_neighbours([16_367_173 * 2.0**72]),  # No float is nearer to a multiple of pi / 2.
    ]
)


def sinpi(x):
    nearest = np.rint(x)
    return np.sin(np.pi * (x - nearest)) * (1 - 2 * (nearest % 2))


def cospi(x):
    return sinpi(x % 2 + 0.5)


# The bounds that docs/simt.md states, in ulps.
BOUNDS = {
    "expf": (np.exp, 1.5),
    "Exp": (np.exp, 1.5),
    "logf": (np.log, 1.0),
    "Ln": (np.log, 1.0),
    "log1pf": (np.log1p, 2.0),
    "sqrtf": (np.sqrt, 0.5),
    "Sqrt": (np.sqrt, 0.5),
    "rsqrtf": (lambda x: 1 / np.sqrt(x), 1.5),
    "sinf": (np.sin, 2.0),
    "cosf": (np.cos, 2.0),
    "sincosf.sine": (np.sin, 2.0),
    "sincosf.cosine": (np.cos, 2.0),
    "sinpif": (sinpi, 2.0),
    "cospif": (cospi, 2.0),
    "sincospif.sine": (sinpi, 2.0),
    "sincospif.cosine": (cospi, 2.0),
    "floorf": (np.floor, 0),
    "fmaxf(x, 1)": (lambda x: np.where(x > 1, x, 1), 0),
    "fmaxf(1, x)": (lambda x: np.where(x > 1, x, 1), 0),
    "fminf(x, 1)": (lambda x: np.where(x < 1, x, 1), 0),
    "fminf(1, x)": (lambda x: np.where(x < 1, x, 1), 0),
}


@pytest.mark.parametrize("name", BOUNDS)
def test_error_in_ulps(apply, name):
    function, bound = BOUNDS[name]
    actual, exact = apply(name, FLOATS), function(FLOATS.astype(np.float64))
    if function is np.exp:
        exact[(actual == 0) & (exact < 1.7e-38)] = 0
    rounded = exact.astype(np.float32)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~finite], rounded[~finite])
    ulp = 2.0 ** (np.frexp(np.maximum(abs(exact), 2.0**-126))[1] - 24)
    error = np.where(finite, abs(actual - exact) / ulp, 0)
    assert error.max() <= bound, f"at {FLOATS[error.argmax()]!r}"


@pytest.mark.parametrize("name", ["log1pf", "sinf", "sinpif", "sqrtf"])
def test_zero_keeps_its_sign(apply, name):
    zeros = np.float32([0.0, -0.0])
    assert apply(name, zeros).tobytes() == zeros.tobytes()


@pytest.mark.parametrize("name", ["expf", "Exp"])
def test_exp_is_exact_where_a_softmax_needs_it(apply, name):
    assert apply(name, np.float32([0, -200, -np.inf])).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("mode", "rounding"), [("rz", np.trunc), ("rd", np.floor), ("ru", np.ceil), ("rn", np.rint)]
)
def test_conversion_to_int_saturates(apply, mode, rounding):
    expected = np.nan_to_num(rounding(FLOATS.astype(np.float64))).clip(-(2**31), 2**31 - 1)
    np.testing.assert_array_equal(apply(f"__float2int_{mode}", FLOATS, np.int32), expected)


@pytest.mark.parametrize(
    ("name", "dtype", "factor", "shift"),
    [
        ("__umulhi d2511f53", np.uint32, 0xD2511F53, 32),
        ("__umulhi cd9e8d57", np.uint32, 0xCD9E8D57, 32),
        ("__umulhi ffffffff", np.uint32, 0xFFFFFFFF, 32),
        ("__mulhi", np.int32, -123456789, 32),
        ("__umul64hi", np.uint32, 0xD2511F53CD9E8D57, 64),
    ],
)
def test_high_half_of_a_product(apply, name, dtype, factor, shift):
    words = np.append(FLOATS[::7].view(np.uint32), np.uint32([0xFFFF, 2**32 - 1])).view(dtype)
    assert apply(name, words, dtype).tolist() == [x * factor >> shift for x in words.tolist()]


def assert_same_floats(actual, expected):
    actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


EVERY_PATTERN = np.arange(2**16, dtype=np.uint16)
NARROW = {"half": np.float16, "bfloat16": ml_dtypes.bfloat16}


@pytest.mark.parametrize("name", ["__{}2float", "Cast from {}"])
@pytest.mark.parametrize("kind", NARROW)
def test_widening_is_exact(apply, name, kind):
    actual = apply(name.format(kind), EVERY_PATTERN.astype(np.uint32))
    assert_same_floats(actual, EVERY_PATTERN.view(NARROW[kind]))


@pytest.mark.parametrize("name", ["__float2{}", "Cast to {}"])
@pytest.mark.parametrize("kind", NARROW)
def test_narrowing_rounds_ties_to_even(apply, name, kind):
    steps = EVERY_PATTERN[: 2**15].view(NARROW[kind]).astype(np.float64)
    steps = steps[np.isfinite(steps)]
    ties = np.append(steps[:-1] + steps[1:], 3 * steps[-1] - steps[-2]) / 2
    values = np.concatenate([FLOATS, np.float32(steps), with_neighbours(ties)])
    actual = apply(name.format(kind), values, np.uint32).astype(np.uint16).view(NARROW[kind])
    assert_same_floats(actual, values.astype(NARROW[kind]))


def test_dealt_widening_is_exact(apply):
    actual = apply("Dealt from bfloat16", EVERY_PATTERN.astype(np.uint32), np.uint32)
    assert np.array_equal(actual, EVERY_PATTERN.astype(np.uint32) << 16)


@pytest.mark.parametrize("name", ["Cast to bfloat16", "Dealt to bfloat16"])
def test_every_bfloat16_rounds_as_a_scalar_does_and_no_nan_is_lost(apply, name):
    low = np.uint32([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF])
    bits = (EVERY_PATTERN.astype(np.uint32)[:, None] << 16 | low).ravel()
    np.random.default_rng(0).shuffle(bits)  # So that a NaN lies among numbers.
    actual = apply(name, bits, np.uint32)
    assert np.array_equal(actual, apply("__float2bfloat16", bits, np.uint32))
    rounded = bits.view(np.float32).astype(ml_dtypes.bfloat16)
    assert_same_floats(actual.astype(np.uint16).view(rounded.dtype), rounded)


def test_philox_gives_the_known_answers_wherever_they_lie(apply):
    """Random123's, for a key and a counter of all zeros and of all ones."""
    answers = {0: "6627e8d5 e169c58d bc57ac4c 9b00dbd8", -1: "408f276d 41c83b0e a20bc7c6 6d5451fd"}
    for word, answer in answers.items():
        for block in range(26):  # The counter carries through every word on its way.
            counter = (word - block).to_bytes(16, "little", signed=True)
            given = np.zeros(103, np.int32)
            given[:6] = word, word, *np.frombuffer(counter, "<i4")
            words = apply("PhiloxRandom", given, np.uint32)[4 * block :][:4]
            assert [f"{each:08x}" for each in words] == answer.split()[: len(words)]

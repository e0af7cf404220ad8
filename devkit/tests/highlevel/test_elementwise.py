"""Each element-wise call against NumPy in float64."""

import math

import ml_dtypes
import numpy as np
import pytest

SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, -3.5, 1e-40]
SPECIAL += [3e38, -3e38, 89.0, -89.0, 65504, 1e-10, -1e-20]


def drawn(dtype="f4", seed=0):
    """Special values, then numbers near 0 and 1 and of every size. No whole number of pieces."""
    random = np.random.default_rng(seed)
    sizes = random.choice([-1, 1], 500) * 2 ** random.uniform(-126, 127, 500)
    ordinary = [random.uniform(-reach, reach, 250) for reach in (1, 3, 12, 100, 65504)]
    near_one = 1 + random.normal(0, 1e-3, 50)
    return np.concatenate([SPECIAL, *ordinary, near_one, sizes]).astype(dtype)


def assert_close(got, want, ulps, floor=0.0):
    """Within that many units in the last place, of the result or of `floor`."""
    rounded = want.astype(got.dtype).astype("f8")
    info, got = ml_dtypes.finfo(got.dtype), got.astype("f8")
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(got[~finite], rounded[~finite])
    size = np.maximum(np.maximum(abs(want), floor), float(info.tiny))
    errors = (abs(got - want) / (2 ** np.floor(np.log2(size)) * float(info.eps)))[finite]
    worst = np.argmax(np.nan_to_num(errors, nan=np.inf))
    assert errors[worst] <= ulps, (np.flatnonzero(finite)[worst], got[finite][worst])


def lgamma(x):
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def digamma(x):
    if x == 0:
        return -1 / np.float64(x)
    if x < 0:
        fraction = x - np.round(x)
        return digamma(1 - x) - np.pi / np.tan(np.pi * fraction) if fraction else np.nan
    if x > 1e9:
        return np.log(x)
    return (math.lgamma(x * 1.00001) - math.lgamma(x * 0.99999)) / (x * 2e-5)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def quadratic_gelu(x):
    curve = -0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2 + 0.5
    return x * (np.where(x < 0, -1, 1) * curve + 0.5)


# The reference, the units in the last place, and the size below which the error is absolute.
UNARY = {
    "Sin": (np.sin, 3),
    "Cos": (np.cos, 3),
    "Tan": (np.tan, 4),
    "Asin": (np.arcsin, 4),
    "Acos": (np.arccos, 4),
    "Atan": (np.arctan, 3),
    "Sinh": (np.sinh, 4),
    "Cosh": (np.cosh, 4),
    "Tanh": (np.tanh, 4),
    "Asinh": (np.arcsinh, 4),
    "Acosh": (np.arccosh, 4),
    "Atanh": (np.arctanh, 4),
    "Exp": (np.exp, 4),
    "Log": (np.log, 2),
    "Log2": (np.log2, 3),
    "Log10": (np.log10, 3),
    "Erf": (np.vectorize(math.erf), 3),
    "Erfc": (np.vectorize(math.erfc), 8),
    "Lgamma": (np.vectorize(lgamma), 8, 1),
    "Digamma": (np.vectorize(digamma), 16, 1),
    "Floor": (np.floor, 0),
    "Ceil": (np.ceil, 0),
    "Round": (np.rint, 0),
    "Trunc": (np.trunc, 0),
    "Frac": (lambda x: x - np.trunc(x), 0),
    "Sign": (lambda x: np.nan_to_num(np.sign(x)), 0),
    "Sigmoid": (sigmoid, 4),
    "Silu": (lambda x: x * sigmoid(x), 4, 1e-30),
    "Gelu": (gelu, 8, 0.1),
    "FasterGelu": (lambda x: x * sigmoid(1.702 * x), 4, 0.1),
    "FasterGeluV2": (quadratic_gelu, 4, 0.25),
}


@pytest.mark.parametrize("name", UNARY)
def test_of_one_source(rig, name):
    reference, *tolerance = UNARY[name]
    x = drawn()
    got, want = rig(name, "f4", x.size, a=x).results(y=x.size), reference(x.astype("f8"))
    assert_close(got, want, *tolerance)
    if want[1] == 0:
        assert np.signbit(got[1]) == np.signbit(want[1])


@pytest.mark.parametrize("name", ["Sin", "Floor", "Gelu"])
def test_half_rounds_once(rig, name):
    x = drawn("f2")
    got = rig(name, "f2", x.size, a=x).results(y=x.size)
    assert_close(got, UNARY[name][0](x.astype("f8")), 0.51)


@pytest.mark.parametrize("form", ["Whole", "WholeWithSpace", "WithSpace"])
@pytest.mark.parametrize("count", [0, 1, 77])
def test_the_other_forms(rig, form, count):
    x = np.arange(count, dtype="f4")
    np.testing.assert_allclose(rig(form, "f4", count, a=x).results(y=count), np.sin(x), atol=2e-7)


def pairs(dtype="f4"):
    """Every two special values, then drawn ones."""
    x, y = (each.ravel() for each in np.meshgrid(SPECIAL, SPECIAL))
    other = np.random.default_rng(1).permutation(drawn(seed=1))
    return np.append(x, drawn()).astype(dtype), np.append(y, other).astype(dtype)


@pytest.mark.parametrize(
    ("name", "dtype", "reference", "ulps"),
    [("Power", "f4", np.power, 1), ("Power", "f2", np.power, 0.51), ("Fmod", "f4", np.fmod, 0)],
)
def test_of_two_sources(rig, name, dtype, reference, ulps):
    a, b = pairs(dtype)
    got = rig(name, dtype, a.size, a=a, b=b).results(y=a.size)
    want = reference(a.astype("f8"), b.astype("f8"))
    assert_close(got, want, ulps)
    np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


def test_a_power_that_is_a_float_is_exact(rig):
    x = np.arange(-10, 11, dtype="f4")
    assert (rig("ToNumber", "f4", 21, number=7, a=x).results(y=21) == x.astype("f8") ** 7).all()
    got = rig("OfNumber", "f4", 11, number=10, a=x[10:]).results(y=11)
    assert got.tolist() == [10**i for i in range(11)]


@pytest.mark.parametrize("dtype", ["f4", ml_dtypes.bfloat16])
def test_hypot(new_rig, dtype):
    a, b = pairs(dtype)
    got = new_rig("Hypot", dtype, a.size, a=a, b=b).results(y=a.size)
    assert_close(got, np.hypot(a.astype("f8"), b.astype("f8")), 1.5)


def test_the_rest_on_floats(rig):
    a, b = np.random.default_rng(0).normal(0, 2, (2, 700)).astype("f4")
    whole = np.floor(a)
    for name, want in {
        "GeGLU": a * gelu(b),
        "ReGlu": a * np.maximum(b, 0),
        "SwiGLU": a * b * sigmoid(1.5 * b),
        "Swish": a * sigmoid(1.5 * a),
        "ClampMax": np.minimum(a, 1.5),
        "ClampMin": np.maximum(a, 1.5),
        "ShortExp": np.exp(whole) * (1 + (a - whole) + (a - whole) ** 2 / 2),
    }.items():
        got = rig(name, "f4", 700, number=1.5, a=a, b=b).results(y=700)
        np.testing.assert_allclose(got, want, 2e-6, 1e-6, err_msg=name)
    got = rig("Axpy", "f4", 700, number=1.5, a=a.astype("f2"), y=b).results(y=700)
    np.testing.assert_array_equal(got, b + a.astype("f2").astype("f4") * np.float32(1.5))


def test_the_950s_calls_on_floats(new_rig):
    a, b = pairs()
    n, wide = a.size, a.astype("f8")
    sines, cosines = new_rig("SinCos", "f4", n, a=a).results(y=n, z=n)
    assert_close(sines, np.sin(wide), 3)
    assert_close(cosines, np.cos(wide), 3)
    assert_close(new_rig("Rint", "f4", n, a=a).results(y=n), np.rint(wide), 0)
    x, y = np.random.default_rng(0).normal(0, 2, (2, n)).astype("f4")
    # Only a fused sum leaves the product's rounding error.
    got = new_rig("Fma", "f4", n, a=x, b=y, c=-x * y).results(y=n)
    np.testing.assert_array_equal(got, x.astype("f8") * y - x * y)
    got = new_rig("IsNan", "f2", n, a=a.astype("f2")).results(y=n)
    np.testing.assert_array_equal(got, np.isnan(a))
    for name, want in {
        "IsInf": np.isinf(a),
        "IsFinite": np.isfinite(a),
        "LogicalNot": np.logical_not(a),
        "LogicalOr": np.logical_or(a, b),
        "LogicalXor": np.logical_xor(a, b),
        "LogicalAnds": np.logical_and(a, 2),
        "LogicalOrs": np.logical_or(a, b[1]),
    }.items():
        got = new_rig(name, "f4", n, number=2, a=a, b=b).results(y=(n, "u1"))
        np.testing.assert_array_equal(got, want, name)


@pytest.mark.parametrize("dtype", ["f4", "i8", "?"])
def test_calls_of_every_type(new_rig, dtype):
    a, b, c = np.random.default_rng(0).integers(-2, 3, (3, 601)).astype(dtype)
    a = np.where(np.arange(601) == 9, np.nan, a).astype(dtype) if dtype == "f4" else a
    got = new_rig("LogicalAnd", dtype, 601, a=a, b=b).results(y=(601, "u1"))
    np.testing.assert_array_equal(got, np.logical_and(a, b))
    got = new_rig("Where", dtype, 601, number=1, a=a, c=c != 0).results(y=601)
    np.testing.assert_array_equal(got, np.where(c, a, 1))
    if dtype != "?":
        got = new_rig("Clamp", dtype, 601, number=1, a=a, b=b).results(y=601)
        np.testing.assert_array_equal(got, np.clip(a, b, 1))


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "i8"])
def test_integers(new_rig, dtype):
    info, random = np.iinfo(dtype), np.random.default_rng(0)
    a, b = random.integers(info.min, info.max, (2, 601), dtype, endpoint=True)
    a[:300], b[100:400] = random.integers(-3, 4, (2, 300)).astype(dtype)

    def power(x, y):
        return pow(x, abs(y), 1 << 32) if y >= 0 or abs(x) == 1 else 0

    calls = {"Sign": np.sign(a)}
    if dtype != "i8":
        calls = {"Power": np.array(list(map(power, a.tolist(), b.tolist()))).astype(dtype)}
    if dtype == "u2":
        calls["Xor"] = a ^ b
    if dtype in ("i1", "i8"):
        calls |= {"BitwiseNot": ~a, "BitwiseAnd": a & b, "BitwiseOr": a | b, "BitwiseXor": a ^ b}
    for name, want in calls.items():
        got = new_rig(name, dtype, 601, a=a, b=b).results(y=601)
        np.testing.assert_array_equal(got, want, name)

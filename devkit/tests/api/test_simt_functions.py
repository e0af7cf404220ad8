"""Each SIMT function of values against a model of it. Thread i computes on element i."""

import math
import operator
import re
import statistics
import subprocess
from dataclasses import dataclass
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from ascops_devkit import Kernel
from ascops_devkit.checker._compiler import INCLUDE

DTYPES = {
    "int": np.int32,
    "uint32_t": np.uint32,
    "int64_t": np.int64,
    "uint64_t": np.uint64,
    "half": np.float16,
    "bfloat16_t": ml_dtypes.bfloat16,
    "float": np.float32,
}
INTEGERS = "int uint32_t int64_t uint64_t"
FLOAT16 = "half bfloat16_t"
COUNT = 256


@dataclass
class Case:
    source: str
    target: str
    code: str
    """Of a, b and c; the pairs p = (a, b) and q = (b, c); and `at`, which points to a, b, c."""
    model: object
    """Of as many Python numbers as it takes."""
    ulps: int


CASES = []


def case(types, code, model, ulps=0):
    for each in types.split():
        source, _, target = each.partition(">")
        name = "bfloat16" if source == "bfloat16_t" else "half"
        CASES.append(Case(source, target or source, code.replace("@", name), model, ulps))


def ieee(function):
    return lambda a, b, c: float(function(*map(np.float64, (a, b, c))))


def unary(function):
    return ieee(lambda a, b, c: function(a))


def inverse_normal(p):
    return (
        statistics.NormalDist().inv_cdf(p)
        if 0 < p < 1
        else {0: -math.inf, 1: math.inf}.get(p, math.nan)
    )


def inverse_erf(y):
    return (
        y * math.sqrt(math.pi) / 2 if abs(y) < 1e-6 else inverse_normal((1 + y) / 2) / math.sqrt(2)
    )


def scaled_erfc(x):
    """Past the range of its factors, by the continued fraction."""
    if not x > 20:
        return np.exp(x * x) * math.erfc(x)
    return 1 / math.sqrt(math.pi) / (x + 0.5 / (x + 1 / (x + 1.5 / x)))


def bessel_i1(x):
    if not 1e-4 < abs(x) < 200:
        return x / 2 if abs(x) < 1 else x * math.inf
    angles = (np.arange(500) + 0.5) * np.pi / 500
    return np.mean(np.exp(x * np.cos(angles)) * np.cos(angles))


for code, model in {
    "erfinvf(a)": unary(inverse_erf),
    "erfcinvf(a)": unary(lambda y: -inverse_normal(y / 2) / math.sqrt(2) + 0),
    "erfcxf(a)": unary(scaled_erfc),
    "normcdff(a)": unary(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
    "normcdfinvf(a)": unary(inverse_normal),
    "cyl_bessel_i0f(a)": unary(lambda x: np.i0(np.minimum(abs(x), 200))),
    "cyl_bessel_i1f(a)": unary(bessel_i1),
    "rcbrtf(a)": unary(lambda x: 1 / np.cbrt(x)),
    "tanpif(fmodf(a, 0.4375f))": unary(lambda x: np.tan(np.pi * np.fmod(x, 0.4375))),
    "rhypotf(a, b)": ieee(lambda a, b, c: 1 / np.hypot(a, b)),
    "norm3df(a, b, c)": math.hypot,
    "rnorm3df(a, b, c)": ieee(lambda *x: 1 / np.float64(math.hypot(*x))),
    "norm4df(a, b, c, 2)": lambda *x: math.hypot(*x, 2),
    "rnorm4df(2, a, b, c)": lambda *x: 1 / math.hypot(*x, 2),
    "normf(3, at)": math.hypot,
    "normf(0, at)": unary(abs),
    "rnormf(2, at)": ieee(lambda a, b, c: 1 / np.hypot(a, b)),
    "__fdividef(a, b)": ieee(lambda a, b, c: a / b),
    "__saturatef(a)": lambda a, b, c: min(a, 1) if a > 0 else 0,
    "powf(a, b)": ieee(lambda a, b, c: a**b),
}.items():
    case("float", code, model, ulps=4)
for name, value in {
    "PI": math.pi,
    "3PIO4": 0.75 * math.pi,
    "L2E": math.log2(math.e),
    "LNT": math.log(10),
    "SQRT_HALF": 0.5**0.5,
    "TWO_TO_M126": 2**-126,
    "INF": math.inf,
}.items():
    case("float", f"ASCRT_{name}_F", lambda *_, x=value: x)
for kind, tag in [("half", "FP16"), ("bfloat16_t", "BF16")]:
    info = ml_dtypes.finfo(DTYPES[kind])
    for name, value in {
        "MAX_NORMAL": info.max,
        "MIN_DENORM": info.smallest_subnormal,
        "ONE": 1,
        "INF": math.inf,
        "NAN": math.nan,
    }.items():
        case(kind, f"ASCRT_{name}_{tag}", lambda *_, x=value: float(x))


def signed(x, bits):
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


for types, code, model in [
    ("int64_t", "__mul64hi(a, b)", lambda a, b, c: a * b >> 64),
    ("int>int64_t uint32_t>uint64_t", "__mul_i32toi64(a, b)", lambda a, b, c: a * b),
    ("int", "__mul24(a, b)", lambda a, b, c: signed(a, 24) * signed(b, 24)),
    ("uint32_t", "__umul24(a, b)", lambda a, b, c: a % 2**24 * (b % 2**24)),
    ("int", "__hadd(a, b)", lambda a, b, c: (a + b) // 2),
    ("int", "__rhadd(a, b)", lambda a, b, c: (a + b + 1) // 2),
    ("uint32_t", "__uhadd(a, b)", lambda a, b, c: (a + b) // 2),
    ("uint32_t", "__urhadd(a, b)", lambda a, b, c: (a + b + 1) // 2),
    ("int", "__sad(a, b, c)", lambda a, b, c: abs(a - b) + c),
    ("uint32_t", "__usad(a, b, c)", lambda a, b, c: abs(a - b) + c),
    ("uint32_t", "umax(a, umin(b, c))", lambda a, b, c: max(a, min(b, c))),
    ("int64_t", "llmax(a, llmin(b, c))", lambda a, b, c: max(a, min(b, c))),
    ("uint64_t", "ullmax(a, ullmin(b, c))", lambda a, b, c: max(a, min(b, c))),
    ("uint32_t uint64_t", "__popc(a)", lambda a, b, c: a.bit_count()),
    ("int", "__clz(a)", lambda a, b, c: 32 - (a % 2**32).bit_length()),
    ("int64_t", "__clz(a)", lambda a, b, c: 64 - (a % 2**64).bit_length()),
    ("int int64_t", "__ffs(a)", lambda a, b, c: (a & -a).bit_length()),
    ("uint32_t", "__brev(a)", lambda a, b, c: int(f"{a:032b}"[::-1], 2)),
    ("uint64_t", "__brev(a)", lambda a, b, c: int(f"{a:064b}"[::-1], 2)),
    (
        "uint32_t",
        "__byte_perm(a, b, c)",
        lambda a, b, c: sum(
            (a + (b << 32)).to_bytes(8, "little")[c >> 4 * i & 7] << 8 * i for i in range(4)
        ),
    ),
    ("int half", "(asc_stcg(at, b), asc_dcci_single(at), asc_ldcg(at))", lambda a, b, c: b),
    ("float", "(asc_stwt(at, c), asc_dcci_entire(at), asc_nop(), asc_ldca(at))", lambda a, b, c: c),
    (
        "float",
        "make_float4(c, c, a, b).z + sizeof(float4) + alignof(float2)",
        lambda a, b, c: float(np.float32(a) + np.float32(16)) + 8,
    ),
    (
        "int",
        "make_uchar4(a, a, a, b).w + make_short2(a, c).y",
        lambda a, b, c: b % 256 + signed(c, 16),
    ),
]:
    case(types, code, model)


def rounded(x, dtype, suffix):
    """The neighbour of x, among whole numbers or those of `dtype`, that the suffix picks."""
    whole = dtype is None or np.dtype(dtype).kind in "iu"
    if math.isfinite(x):
        unit = Fraction(1)
        if not whole:
            info = ml_dtypes.finfo(dtype)
            unit = Fraction(2) ** (max(math.frexp(x)[1] - 1, info.minexp) - info.nmant)
        below, excess = divmod(Fraction(x), unit)
        up = {
            "rd": False,
            "ru": True,
            "rz": x < 0,
            "ro": below % 2 == 0,
            "rn": 2 * excess > unit or (2 * excess == unit and below % 2 == 1),
            "rna": 2 * excess > unit or (2 * excess == unit and x > 0),
        }[suffix.removesuffix("_sat")]
        x = (below + (up and excess > 0)) * unit
    if dtype is None:
        return float(x)
    if whole:
        return 0 if x != x else int(min(max(x, np.iinfo(dtype).min), np.iinfo(dtype).max))
    most = float(ml_dtypes.finfo(dtype).max)
    if suffix.endswith("_sat"):
        return 0 if x != x else float(min(max(x, -most), most))
    return float(x) * (math.inf if abs(x) > most else 1)


WORDS = {"int": "int", "uint": "uint32_t", "ll": "int64_t", "ull": "uint64_t"}
FLOATS = {"float": "float", "half": "half", "bfloat16": "bfloat16_t"}
SUFFIXES = ["rn", "rz", "rd", "ru", "rna"]
for first, source in (WORDS | FLOATS).items():
    for second, target in (WORDS | FLOATS).items():
        if (first in WORDS and second in WORDS) or (
            first in ("half", "bfloat16") and second == "float"
        ):
            continue
        suffixes = SUFFIXES + ["ro"] * ((first, second) == ("float", "half"))
        if first != second and (second == "half" or (first, second) == ("float", "bfloat16")):
            suffixes += [f"{each}_sat" for each in suffixes]
        dtype = None if first == second else DTYPES[target]
        for suffix in suffixes:
            model = lambda a, b, c, t=dtype, s=suffix: rounded(a, t, s)  # noqa: E731
            case(f"{source}>{target}", f"__{first}2{second}_{suffix}(a)", model)
            if first == "float" and second in ("half", "bfloat16") and suffix[:2] in ("ru", "ro"):
                case(f"float>{target}", f"__float22{second}2_{suffix}(make_float2(b, a)).y", model)

for name, function in {
    "ceil": np.ceil,
    "floor": np.floor,
    "rint": np.rint,
    "trunc": np.trunc,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "exp2": np.exp2,
    "exp10": lambda x: 10**x,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp": lambda x: np.exp(x) * (x > -87),
}.items():
    case("half", f"h{name}(a)", unary(function), ulps=1)
    case("bfloat16_t", f"h2{name}(q).x", ieee(lambda a, b, c, f=function: f(b)), ulps=1)
for name, function in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.fmax,
    "min": np.fmin,
    "max_nan": np.maximum,
    "min_nan": np.minimum,
}.items():
    case("half", f"__h{name}(a, b)", ieee(lambda a, b, c, f=function: f(a, b)))
    paired = re.sub(r"^(...)", r"\1x2", name)
    case("bfloat16_t", f"__h{paired}(p, q).y", ieee(lambda a, b, c, f=function: f(b, c)))
for name in ("eq", "ne", "lt", "le", "gt", "ge"):
    for suffix in ("", "u"):

        def holds(a, b, name=name, suffix=suffix):
            unordered = math.isnan(a) or math.isnan(b)
            return suffix == "u" if unordered else getattr(operator, name)(a, b)

        stem = name + suffix
        case("bfloat16_t>int", f"__h{stem}(a, b)", lambda a, b, c, f=holds: f(a, b))
        case("half", f"__h{stem}x2(p, q).y", lambda a, b, c, f=holds: f(b, c))
        case("half>int", f"__hb{stem}x2(p, q)", lambda a, b, c, f=holds: f(a, b) and f(b, c))
        case(
            "half>int",
            f"__h{stem}x2_mask(p, q)",
            lambda a, b, c, f=holds: 0xFFFF * (f(a, b) + (f(b, c) << 16)),
        )


def as_half(x):
    return float(np.float16(x))


for types, code, model in [
    ("half>int", "__hne(a, b)", lambda a, b, c: a != b),
    (FLOAT16, "__hfma(a, b, c)", lambda a, b, c: a * b + c),
    ("half", "__hfmax2(p, q, q).x", lambda a, b, c: a * b + b),
    ("half", "__hfma_relu(a, b, c)", lambda a, b, c: np.maximum(a * b + c, 0)),
    ("half", "__hfmax2_relu(p, q, p).y", lambda a, b, c: np.maximum(b * c + b, 0)),
    ("half", "__hcmadd(p, q, p).x", lambda a, b, c: as_half(a * b + a) - b * c),
    ("half", "__hcmadd(p, q, p).y", lambda a, b, c: as_half(a * c + b) + b * b),
    ("half", "a * b + c", lambda a, b, c: as_half(a * b) + c),
    (
        "half",
        "(p *= q, p + q - p / q).x",
        ieee(lambda a, b, c: as_half(as_half(a * b) + b) - as_half(as_half(a * b) / b)),
    ),
    (FLOAT16, "__hneg(__habs(a))", lambda a, b, c: -abs(a)),
    ("half", "__hnegx2(__habsx2(p)).y", lambda a, b, c: -abs(b)),
    (
        "half>int",
        "__hisnan(a) + 2 * __hisinf(a)",
        lambda a, b, c: math.isnan(a) + 2 * math.isinf(a),
    ),
    ("bfloat16_t", "__isnanx2(p).y", lambda a, b, c: math.isnan(b)),
    (FLOAT16, "__low2@(__lowhigh2highlow(make_@2(a, c)))", lambda a, b, c: c),
    (FLOAT16, "__high2@(__lows2@2(q, __halves2@2(a, c)))", lambda a, b, c: a),
    (FLOAT16, "__low2float(__highs2@2(q, p))", lambda a, b, c: c),
    (FLOAT16, "__high2float(__low2@2(p))", lambda a, b, c: a),
    (FLOAT16, "__@22float2(__high2@2(__floats2@2_rn(a, c))).x", lambda a, b, c: c),
    ("bfloat16_t", "__bfloat162bfloat162(a).y - __float2bfloat162_rn(b).y", lambda a, b, c: a - b),
]:
    case(types, code, model)

# The atomics leave their result in memory, and return what was there.
for name, older, types, model in [
    ("add", "Add", f"{INTEGERS} float {FLOAT16}", operator.add),
    ("sub", "Sub", f"{INTEGERS} float", operator.sub),
    ("max", "Max", f"{INTEGERS} float half", lambda a, b: b if a != a or b > a else a),
    ("min", "Min", f"{INTEGERS} float bfloat16_t", lambda a, b: b if a != a or b < a else a),
    ("exch", "Exch", "int uint64_t float", lambda a, b: b),
    ("and", "And", "int uint64_t", operator.and_),
    ("or", "Or", "uint32_t int64_t", operator.or_),
    ("xor", "Xor", "int int64_t", operator.xor),
    ("inc", "Inc", "uint32_t uint64_t", lambda a, b: 0 if a >= b else a + 1),
    ("dec", "Dec", "uint32_t uint64_t", lambda a, b: b if a == 0 or a > b else a - 1),
]:
    case(types, f"(asc_atomic_{name}(at, b), *at)", lambda a, b, c, f=model: f(a, b))
    case("uint32_t", f"(Simt::Atomic{older}(at, b), *at)", lambda a, b, c, f=model: f(a, b))
    case("uint32_t", f"asc_atomic_{name}(at, b)", lambda a, b, c: a)
    if name in ("add", "sub", "max", "exch"):
        case(
            "float>half",
            f"(*(half2*)at = make_half2(a, b), "
            f"asc_atomic_{name}((half2*)at, make_half2(b, c)), ((half2*)at)->y)",
            lambda a, b, c, f=model: f(as_half(b), as_half(c)),
        )
case("int uint64_t", "(asc_atomic_cas(at, b, c), *at)", lambda a, b, c: c if a == b else a)
case("float", "(Simt::AtomicCas(at, a, c), *at)", lambda a, b, c: c)

for name, function in {
    "Exp": lambda x: np.exp(x) * (x > -87),
    "Exp2": np.exp2,
    "Exp10": lambda x: 10**x,
    "Expm1": np.expm1,
    "Log": np.log,
    "Log2": np.log2,
    "Log10": np.log10,
    "Log1p": np.log1p,
    "Sqrt": np.sqrt,
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Sin": np.sin,
    "Cos": np.cos,
    "Tan": np.tan,
    "Abs": abs,
    "Tanh": np.tanh,
    "Erf": math.erf,
    "Erfc": math.erfc,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Rint": np.rint,
    "Trunc": np.trunc,
    "Round": lambda x: rounded(x, None, "rna"),
    "IsNan": np.isnan,
    "IsInf": np.isinf,
    "IsFinite": np.isfinite,
}.items():
    case("float", f"Simt::{name}(a)", unary(function), ulps=2)
for types, code, model in [
    ("half", "Simt::Pow(a, b)", ieee(lambda a, b, c: a**b)),
    ("float", "Simt::Mod(a, b)", ieee(lambda a, b, c: np.fmod(a, b))),
    ("float", "Simt::Fma(a, b, c)", lambda a, b, c: a * b + c),
    ("float", "(Simt::Sincos(a, b, c), c)", unary(np.cos)),
    ("float", "Simt::Max(a, Simt::Min(b, c))", lambda a, b, c: np.fmax(a, np.fmin(b, c))),
]:
    case(types, code, model, ulps=2)
case("int64_t", "Simt::Max(Simt::Abs(a / 2), b)", lambda a, b, c: max(abs(a) // 2, b))
case("int uint32_t", "Simt::MulHi(a, b)", lambda a, b, c: a * b >> 32)
case(
    "uint32_t uint64_t",
    "(GetUintDivMagicAndShift(b, c, b / 4 + 1), Simt::UintDiv(a / 2, b, c))",
    lambda a, b, c: a // 2 // (b // 4 + 1),
)

HEAD = """
#include "kernel_operator.h"
#include "simt_api/asc_bf16.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"
using namespace AscendC;

using ascops::engine::Two;

template <typename T, typename U>
void Call(GM_ADDR x, GM_ADDR y, U (*formula)(T, T, T, Two<T>, Two<T>, T*)) {
  T* const at = (T*)x + 3 * threadIdx.x;
  ((U*)y)[threadIdx.x] = formula(at[0], at[1], at[2], {at[0], at[1]}, {at[1], at[2]}, at);
}

#define CASE(i, T, U, CODE) case i: \\
  return Call<T, U>(x, y, [](T a, T b, T c, Two<T> p, Two<T> q, T* at) { return U(CODE); });

__simt_vf__ inline void Compute(GM_ADDR x, GM_ADDR y, int which) {
  switch (which) {
"""
TAIL = f"""}} }}
void run(GM_ADDR x, GM_ADDR y, int which) {{ asc_vf_call<Compute>(dim3({COUNT}), x, y, which); }}
"""


def source_of(cases):
    rows = (
        f"CASE({i}, {each.source}, {each.target}, ({each.code}))\n" for i, each in enumerate(cases)
    )
    return HEAD + "".join(rows) + TAIL


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    path = tmp_path_factory.mktemp("simt") / "run.cpp"
    path.write_text(source_of(CASES))
    return Kernel(path)


def draw(dtype):
    rng, size = np.random.default_rng(0), (COUNT, 3)
    if dtype.kind in "iu":
        values = rng.integers(0, 2**64, size, np.uint64).astype(dtype)
        return values >> rng.choice([0, 0, 9, 18, 8 * dtype.itemsize - 2], size).astype(dtype)
    edges = [0, -0.0, 1, 2, -1, 0.5, -2.5, 3.5, 1 + 2**-8, -1 - 2**-11, 2**-25, 1e-30, 30, 65_510]
    edges += [-7e4, 3e9, -1e19, 3.4e38, np.inf, -np.inf, np.nan]
    return np.where(rng.random(size) < 0.4, rng.choice(edges, size), rng.normal(0, 2, size)).astype(
        dtype
    )


@pytest.mark.parametrize("which", range(len(CASES)), ids=[f"{c.source} {c.code}" for c in CASES])
@np.errstate(all="ignore")
def test_function_does_what_its_model_does(kernel, which):
    each = CASES[which]
    x = draw(np.dtype(DTYPES[each.source]))
    y = np.empty(COUNT, DTYPES[each.target])
    expected = [each.model(*row) for row in x.tolist()]
    kernel.run(x, y, which, outputs=[y])
    if y.dtype.kind in "iu":
        wrapped = np.array([int(value) % 2**64 for value in expected], np.uint64)
        np.testing.assert_array_equal(y, wrapped.astype(y.dtype))
    else:
        info = ml_dtypes.finfo(y.dtype)
        np.testing.assert_allclose(
            y.astype(np.float64),
            np.array(expected, np.float64).astype(y.dtype).astype(np.float64),
            rtol=each.ulps * float(info.eps),
            atol=each.ulps * float(info.smallest_subnormal),
        )


def test_all_but_the_older_names_compile_for_the_cpu_back_end():
    code = source_of([each for each in CASES if "Simt::" not in each.code])
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{INCLUDE}", "-x", "c++", "-"]
    done = subprocess.run(command, input=code, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

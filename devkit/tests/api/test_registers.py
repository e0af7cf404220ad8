"""Each register call against a NumPy model of it. kernels/registers.h says what a snippet sees."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

from ascops_devkit import Kernel

TYPES = {
    **{f"i{bits}": (f"int{bits}_t", np.dtype(f"int{bits}")) for bits in (8, 16, 32, 64)},
    **{f"u{bits}": (f"uint{bits}_t", np.dtype(f"uint{bits}")) for bits in (8, 16, 32, 64)},
    "f16": ("half", np.dtype(np.float16)),
    "bf16": ("bfloat16_t", np.dtype(ml_dtypes.bfloat16)),
    "f32": ("float", np.dtype(np.float32)),
}


@dataclass
class Case:
    source: str
    target: str
    code: str
    model: object
    """Gives d, or a dict of what changes among d, e, n and y."""
    before: str


CASES = []


def case(types, code, model, before=""):
    for each in types.split():
        source, _, target = each.partition(">")
        CASES.append(Case(source, target or source, code, model, before))


def is_float(dtype):
    return dtype.kind not in "iu"


def wide(x):
    """In a type that makes one operation exact, or as good as."""
    return x.astype(np.float64 if is_float(x.dtype) else object)


def narrow(x, dtype):
    x = np.asarray(x)
    if x.dtype == object and not is_float(dtype):
        x = np.array([int(each) % 2**64 for each in x], np.uint64)
    return x.astype(dtype)


def padded(x, size):
    return np.concatenate([x, np.zeros(size - len(x), x.dtype)])


def bits_of(lanes, step):
    bits = np.zeros(256, bool)
    bits[::step] = lanes
    return bits


def flushed(x, dtype):
    tiny = float(ml_dtypes.finfo(dtype).smallest_normal)
    return np.where(abs(wide(narrow(x, dtype))) < tiny, np.copysign(0, x), x)


def lanewise(types, code, formula, merging=False, flush=False):
    def model(v):
        operands = [wide(each) for each in (v.a, v.b, v.d)]
        if flush:
            result = flushed(formula(*(flushed(each, v.T) for each in operands)), v.T)
        else:
            result = formula(*operands)
        return np.where(v.m, narrow(result, v.T), v.d if merging else np.zeros_like(v.d))

    case(types, code, model)


def extreme(pick):
    def formula(a, b, _):
        if a.dtype == object:
            return pick(a, b)
        return np.where(
            (a == 0) & (b == 0),
            np.copysign(0, pick(np.copysign(1, a), np.copysign(1, b))),
            pick(a, b),
        )

    return formula


MAX, MIN = extreme(np.maximum), extreme(np.minimum)
for name, types, formula in [
    ("Add", "i8 u16 i32 u64 f16 bf16 f32", lambda a, b, d: a + b),
    ("Sub", "u8 i64 bf16 f32", lambda a, b, d: a - b),
    ("Mul", "i16 u32 i64 f16 bf16 f32", lambda a, b, d: a * b),
    ("Max", "i8 u32 bf16 f32", MAX),
    ("Min", "i16 u64 f16 f32", MIN),
    ("AbsSub", "f16 f32", lambda a, b, d: abs(a - b)),
    ("FusedAbsSub", "f32", lambda a, b, d: abs(a - b)),
    ("MulAddDst", "i32 f16 f32", lambda a, b, d: a * b + d),
    ("Mula", "f32", lambda a, b, d: a * b + d),
    ("MulDstAdd", "u16 bf16 f32", lambda a, b, d: d * a + b),
    ("FusedMulDstAdd", "f32", lambda a, b, d: d * a + b),
    ("Prelu", "f32", lambda a, b, d: np.where(np.signbit(a), a * b, a)),
    ("And", "u8 i32", lambda a, b, d: a & b),
    ("Or", "u16 i64", lambda a, b, d: a | b),
    ("Xor", "i16", lambda a, b, d: a ^ b),
]:
    lanewise(types, f"{name}(d, a, b, m)", formula)
for name, formula in [("Add", lambda a, b, d: a + b), ("Max", MAX), ("Min", MIN)]:
    lanewise("f32", f"{name}<T, kMerging>(d, a, b, m)", formula, merging=True)
lanewise("f32", "Add(d, d, d, m)", lambda a, b, d: d + d)
lanewise("f16 f32", "Div(d, a, b, m)", lambda a, b, d: a / b, flush=True)
lanewise(
    "i32 u16",
    "Div(d, a, b, m)",
    lambda a, b, d: [int(Fraction(p, q)) for p, q in zip(a, b, strict=True)],
)
for name, types, formula in [
    ("Adds", "i8 bf16 f32", lambda a, b, d: a + 3),
    ("Muls", "i32 f16 f32", lambda a, b, d: a * 3),
    ("Maxs", "i16 f32", lambda a, b, d: np.maximum(a, 3)),
    ("Mins", "i64 f16", lambda a, b, d: np.minimum(a, 3)),
    ("Axpy", "f16 f32", lambda a, b, d: a * 3 + d),
    ("LeakyRelu", "f32", lambda a, b, d: np.where(a > 0, a, a * 3)),
]:
    lanewise(types, f"{name}(d, a, 3, m)", formula)
for name, types, formula in [
    ("Abs", "i8 f16 f32", lambda a, b, d: abs(a)),
    ("Neg", "i32 f32", lambda a, b, d: -a),
    ("Relu", "i32 f32", lambda a, b, d: np.where(a <= 0, 0, a)),
    ("Not", "u16 i64", lambda a, b, d: ~a),
]:
    lanewise(types, f"{name}(d, a, m)", formula)
for name, function in [
    *[("Exp", np.exp), ("Ln", np.log), ("Log", np.log), ("Log2", np.log2)],
    *[("Log10", np.log10), ("Sqrt", np.sqrt)],
]:
    lanewise("f16 f32", f"{name}(d, a, m)", lambda a, b, d, f=function: f(a), flush=True)
for name, fields, operands, formula in [
    ("Exp", "ExpAlgo::PRECISION_1ULP_FTZ_FALSE", "a", lambda a, b, d: np.exp(a)),
    ("Ln", "LnAlgo::PRECISION_1ULP_FTZ_FALSE", "a", lambda a, b, d: np.log(a)),
    ("Sqrt", "true, SqrtAlgo::FAST_INVERSE", "a", lambda a, b, d: np.sqrt(a)),
    ("Div", "true, DivAlgo::PRECISION_0ULP_FTZ_FALSE", "a, b", lambda a, b, d: a / b),
]:
    mode = f"static constexpr {name}SpecificMode k{{MaskMergeMode::ZEROING, {fields}}}"
    lanewise("f32", f"{mode}; {name}<T, &k>(d, {operands}, m)", formula)

lanewise("u8 f32", "Move(d, a, m)", lambda a, b, d: a, merging=True)
lanewise("f32", "MicroAPI::Copy<T, kMerging>(d, a, m)", lambda a, b, d: a, merging=True)
case("f16", "Move(d, a); Copy(e, b)", lambda v: {"d": v.a, "e": v.b})
case("u8 bf16 f32 i64", "Select(d, a, b, m)", lambda v: np.where(v.m, v.a, v.b))
case("i8 bf16 u64", "Duplicate(d, 7)", lambda v: np.full_like(v.d, 7))
lanewise("f16", "Duplicate(d, 2.5f, m)", lambda a, b, d: np.full_like(a, 2.5))
lanewise("f32", "Duplicate<T, kMerging>(d, 2.5f, m)", lambda a, b, d: np.full_like(a, 2.5), True)
lanewise("i16 f32", "Duplicate(d, a, m)", lambda a, b, d: np.full_like(a, a[0]))
case("i8 i32 f16", "Arange(d, 100)", lambda v: np.arange(100, 100 + len(v.d)).astype(v.T))
case("f32", "Arange<T, IndexOrder::DECREASE_ORDER>(d, 0.5f)", lambda v: np.arange(63.5, 0, -1))


def shifted_left(x, count, dtype):
    """A signed number keeps its sign bit, unless the count is the whole width."""
    sign = 1 << 8 * dtype.itemsize - 1
    if dtype.kind == "u" or count >= 8 * dtype.itemsize:
        return x << count
    return (x << count) & (sign - 1) | (x & sign)


for types, count in [("u8 i16 u32 i64", 3), ("i32 u16", 0), ("i32 u64", 70)]:
    for each in types.split():
        dtype = TYPES[each][1]
        lanewise(
            each,
            f"ShiftLefts(d, a, {count}, m)",
            lambda a, b, d, c=count, t=dtype: shifted_left(a, c, t),
        )
        lanewise(each, f"ShiftRights(d, a, int16_t({count}), m)", lambda a, b, d, c=count: a >> c)
COUNTS = "RegTensor<int32_t> c; Arange(c, 0); "
lanewise("u32", COUNTS + "ShiftLeft(d, a, c, m)", lambda a, b, d: a << np.arange(64).astype(object))
lanewise(
    "i32", COUNTS + "ShiftRight(d, a, c, m)", lambda a, b, d: a >> np.arange(64).astype(object)
)


def carrying(total):
    def model(v):
        whole = total(wide(v.a.view(np.uint32)), wide(v.b.view(np.uint32)), v.n[::4].astype(object))
        return {"d": narrow(whole * v.m, v.T), "n": bits_of((whole >> 32 != 0) & v.m, 4)}

    return model


case("i32", "Add(n, d, a, b, m)", carrying(lambda a, b, c: a + b))
case("u32", "AddC(n, d, a, b, n, m)", carrying(lambda a, b, c: a + b + c))
case("u32", "Sub(n, d, a, b, m)", carrying(lambda a, b, c: 2**32 + a - b))
case("i32", "SubC(n, d, a, b, n, m)", carrying(lambda a, b, c: 2**32 + a - b - 1 + c))
case(
    "i32 u32",
    "Mull(d, e, a, b, m)",
    lambda v: {
        "d": narrow(wide(v.a) * wide(v.b) * v.m, v.T),
        "e": narrow((wide(v.a) * wide(v.b) >> 32) * v.m, v.T),
    },
)

for mode, holds in [
    *[("LT", np.less), ("GT", np.greater), ("EQ", np.equal), ("LE", np.less_equal)],
    *[("GE", np.greater_equal), ("NE", np.not_equal)],
]:
    case(
        "f32 u64" if mode == "LT" else "f16",
        f"Compare<T, CMPMODE::{mode}>(n, a, b, m)",
        lambda v, f=holds: {"n": bits_of(f(v.a, v.b) & v.m, v.T.itemsize)},
    )
for name, types in [("Compares", "i8 f32"), ("CompareScalar", "bf16")]:
    case(
        types,
        f"{name}<T, CMPMODE::GE>(n, a, 0, m)",
        lambda v: {"n": bits_of((wide(v.a) >= 0).astype(bool) & v.m, v.T.itemsize)},
    )

ROUNDINGS = {
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "TRUNC": math.trunc,
    "ROUND": lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
    "ODD": lambda x: x if x == int(x) else math.floor(x) | 1,
}


def converted(x, dtype, mode, saturate):
    """One Python number, by exact arithmetic."""
    if not is_float(dtype):
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        if not math.isfinite(x):
            return 0 if math.isnan(x) else most if x > 0 else least
        whole = ROUNDINGS[mode](Fraction(x))
        return min(max(whole, least), most) if saturate is not False else whole
    info = ml_dtypes.finfo(dtype)
    if math.isnan(x):
        return 0.0 if saturate else x
    size = abs(x)
    if math.isfinite(x):
        unit = Fraction(2) ** (max(math.frexp(x)[1] - 1, info.minexp) - info.nmant)
        size = abs(float(ROUNDINGS[mode](Fraction(x) / unit) * unit))
    if size > float(info.max):
        size = float(info.max) if saturate else math.inf
    return math.copysign(size, x)


def casting(place, mode, saturate=None, formula=lambda v: wide(v.a)):
    def model(v):
        count = min(len(v.a), len(v.d))
        sources, targets = (
            slice(place if len(each) > count else 0, None, len(each) // count)
            for each in (v.a, v.d)
        )
        values = [converted(x, v.U, mode, saturate) for x in formula(v)[sources].tolist()]
        d = np.zeros_like(v.d)
        d[targets] = np.where(v.m[sources], narrow(np.array(values, object), v.U), d[targets])
        return d

    return model


def cast(types, layout, mode, saturation="NO_SAT", before="", saturate=None):
    trait = f"RegLayout::{layout}, RoundMode::CAST_{mode}, SatMode::{saturation}"
    place = max(["UNKNOWN", "ZERO", "ONE", "TWO", "THREE"].index(layout) - 1, 0)
    code = f"Cast<U, T, kTrait<{trait}>>(d, a, m)"
    case(types, code, casting(place, mode, saturate), before)


for mode in ROUNDINGS:
    cast("f32>f16" if mode == "ODD" else "f32>f16 f32>bf16 f32>i16 i64>f32", "ZERO", mode)
cast(
    "f16>f32 bf16>f32 f32>bf16 f16>i8 f16>u8 f16>i32 bf16>i32 f32>i64 i8>f16 i16>f32", "ONE", "RINT"
)
cast("f32>i32 i32>f32 f16>i16 i16>f16 f16>bf16 bf16>f16", "UNKNOWN", "ROUND")
cast("i16>u8 i16>u32 u16>u32 i32>i16 i32>i64 i64>i32 u32>i16 i8>i16", "ZERO", "RINT")
cast("i32>u8 u8>u32", "TWO", "RINT")
cast("i8>i32", "THREE", "RINT")
# The control register decides on saturation, and a Cast's own SatMode only once bit 60 is off.
TO_FLOATS, TO_INTEGERS = "f32>f16 f32>bf16", "f32>i16 f16>u8 i32>u8 i64>i32"
cast(TO_FLOATS, "ZERO", "RINT", "SAT")
cast(TO_FLOATS, "ZERO", "RINT", before="SetCtrlSpr<48, 48>(0)", saturate=True)
cast(TO_INTEGERS, "ZERO", "RINT", "SAT", before="SetCtrlSpr<59, 59>(1)", saturate=False)
for saturation, saturate in [("SAT", True), ("NO_SAT", False)]:
    cast(
        f"{TO_FLOATS} {TO_INTEGERS}", "ZERO", "RINT", saturation, "SetCtrlSpr<60, 60>(0)", saturate
    )
case(
    "f16 f32",
    "Mul(d, a, b, m)",
    lambda v: casting(0, "RINT", v.T.itemsize == 2, lambda v: wide(v.a) * wide(v.b))(v),
    before="SetCtrlSpr<48, 48>(0)",
)
for mode in ("RINT", "FLOOR", "CEIL", "ROUND", "TRUNC"):
    lanewise(
        "f32 bf16" if mode == "FLOOR" else "f16",
        f"Truncate<T, RoundMode::CAST_{mode}>(d, a, m)",
        lambda a, b, d, f=ROUNDINGS[mode]: [
            math.copysign(f(Fraction(x)), x) if math.isfinite(x) else x for x in a
        ],
    )


def exp_of_difference(v):
    return flushed(np.exp(wide(v.a.astype(np.float32) - v.b.astype(np.float32))), v.U)


case("f32", "FusedExpSub(d, a, b, m)", casting(0, "RINT", formula=exp_of_difference))
case(
    "f16>f32",
    "ExpSub<U, T, RegLayout::ONE>(d, a, b, m)",
    casting(1, "RINT", formula=exp_of_difference),
)
case(
    "f32>f16",
    "MulsCast<U, T, T, RegLayout::ONE>(d, a, 3.0f, m)",
    casting(1, "ROUND", formula=lambda v: wide(v.a * np.float32(3))),
)


def sums(group):
    def model(v):
        terms = np.where(v.m, v.a, np.zeros_like(v.a)).astype(v.U).reshape(-1, group or len(v.a))
        while terms.shape[1] > 1:
            terms = terms[:, ::2] + terms[:, 1::2]
        return padded(terms[:, 0], len(v.d))

    return model


def extremes(pick, group=None):
    def model(v):
        limits = (-np.inf, np.inf) if is_float(v.T) else (np.iinfo(v.T).min, np.iinfo(v.T).max)
        terms = np.where(v.m, v.a, v.T.type(limits[pick is np.argmin])).reshape(
            -1, group or len(v.a)
        )
        places = pick(terms, axis=1)
        d = padded(terms[np.arange(len(terms)), places], len(v.d))
        if not group:
            d.view(f"u{v.T.itemsize}")[1] = places[0]
        return d

    return model


case("f16 f32 i16>i32 u32 i64", "Reduce<Reg::ReduceType::SUM>(d, a, m)", sums(None))
case("f16 f32 i32", "Reduce<ReduceType::MAX>(d, a, m)", extremes(np.argmax))
case("f32 u16", "Reduce<ReduceType::MIN>(d, a, m)", extremes(np.argmin))
case("f32", "ReduceSum(d, a, m)", sums(None))
case("f32", "ReduceMax<T>(d, a, m)", extremes(np.argmax))
case("i16", "ReduceMin(d, a, m)", extremes(np.argmin))
case("f16 i16>i32", "ReduceDataBlock(d, a, m)", sums(16))
case("f32", "ReduceSumWithDataBlock(d, a, m)", sums(8))
case("i32", "ReduceDataBlock<ReduceType::MAX>(d, a, m)", extremes(np.argmax, 8))
case("i32", "ReduceMinWithDataBlock(d, a, m)", extremes(np.argmin, 8))
case("f16 f32", "PairReduceElem(d, a, m)", sums(2))
for bins in (0, 1):
    for kind, total in [("FREQUENCY", np.asarray), ("ACCUMULATE", np.cumsum)]:
        case(
            "u8>u16",
            f"Histograms<T, U, HistogramsBinType::BIN{bins}, HistogramsType::{kind}>(d, a, m)",
            lambda v, f=total, i=bins: (
                v.d + f(np.bincount(v.a[v.m], minlength=256)).reshape(2, 128)[i]
            ),
        )


def woven(a, b):
    return np.stack([a, b], 1).reshape(2, -1, *a.shape[1:])


def unwoven(a, b):
    both = np.concatenate([a, b])
    return both[::2], both[1::2]


case("u8 f32", "Interleave(d, e, a, b)", lambda v: dict(zip("de", woven(v.a, v.b), strict=True)))
case("f16", "DeInterleave(d, e, d, b)", lambda v: dict(zip("de", unwoven(v.d, v.b), strict=True)))
case("i16>u8 u64>u32", "Pack(d, a)", lambda v: padded(v.a.astype(v.U), len(v.d)))
case(
    "i32>u16",
    "Pack<U, T, HighLowPart::HIGHEST>(d, a)",
    lambda v: np.roll(padded(v.a.astype(v.U), 128), 64),
)
case("i8>i16 u16>u32", "UnPack(d, a)", lambda v: v.a[: len(v.d)])
case("i32>i64", "UnPack<U, T, HighLowPart::HIGHEST>(d, a)", lambda v: v.a[32:])
case("u8 f32", "Squeeze(d, a, m)", lambda v: padded(v.a[v.m], len(v.d)))
case("i16", "GatherMask(d, a, m)", lambda v: padded(v.a[v.m], len(v.d)))
case("u8 i32", "Unsqueeze(d, m)", lambda v: np.cumsum(v.m) - v.m)
case("u16 u32", "Gather(d, a, b)", lambda v: v.a[v.b % len(v.a)])

# Masks.
for pattern, holds in [
    *[(f"VL{count}", lambda i, c=count: i < c) for count in (1, 2, 3, 4, 8, 16, 32, 64, 128)],
    *[("ALL", lambda i: i >= 0), ("ALLF", lambda i: i < 0), ("H", lambda i: i < len(i) / 2)],
    *[("Q", lambda i: i < len(i) / 4), ("M3", lambda i: i % 3 == 0), ("M4", lambda i: i % 4 == 0)],
]:
    case(
        "u8 f32" if pattern in ("VL128", "H", "M3") else "f16",
        f"n = CreateMask<T, MaskPattern::{pattern}>()",
        lambda v, f=holds: {"n": bits_of(f(np.arange(len(v.a))), v.T.itemsize)},
    )
for count in (0, 63, 64, 65):
    case(
        "u32",
        f"uint32_t left = {count}; n = UpdateMask<T>(left); Duplicate(d, left)",
        lambda v, c=count: {"n": bits_of(np.arange(64) < c, 4), "d": np.full(64, max(c - 64, 0))},
    )
OTHER = "MaskReg o; LoadAlign(o, x); "
for names, formula in [
    ("And MaskAnd", lambda n, o, m: n & o & m),
    ("Or MaskOr", lambda n, o, m: (n | o) & m),
    ("Xor MaskXor", lambda n, o, m: (n ^ o) & m),
    ("Select MaskSel", lambda n, o, m: np.where(m, n, o)),
]:
    for name in names.split():
        case(
            "u8",
            f"{OTHER}{name}(n, n, o, m)",
            lambda v, f=formula: {"n": f(v.n, v.bits[:256], v.m)},
        )
for code, formula in [
    ("Not(n, n, m)", lambda v: ~v.n & v.m),
    ("MaskNot(n, n, m)", lambda v: ~v.n & v.m),
    ("Move(n, n, m)", lambda v: v.n & v.m),
    ("MaskMov(n, m)", lambda v: v.m),
    ("Pack(n, m)", lambda v: padded(v.m[::2], 256)),
    ("MaskPack<HighLowPart::HIGHEST>(n, m)", lambda v: np.roll(padded(v.m[::2], 256), 128)),
    ("UnPack(n, m)", lambda v: bits_of(v.m[:128], 2)),
    ("MaskUnPack<HighLowPart::HIGHEST>(n, m)", lambda v: bits_of(v.m[128:], 2)),
    (
        "MaskReg o; Interleave<float>(n, o, m, n)",
        lambda v: woven(v.m.reshape(-1, 4), v.n.reshape(-1, 4))[0],
    ),
    ("MaskReg o; MaskInterleave<T>(o, n, m, n)", lambda v: woven(v.m, v.n)[1]),
    (
        "MaskReg o; MaskDeInterleave<half>(o, n, m, n)",
        lambda v: unwoven(v.m.reshape(-1, 2), v.n.reshape(-1, 2))[1],
    ),
    ("LoadAlign<T, MaskDist::DIST_US>(n, x + 16)", lambda v: v.bits[128:256].repeat(2)),
    ("DataCopy<T, MaskDist::DIST_DS>(n, x, CreateAddrReg<T>(1, 32))", lambda v: v.bits[256:768:2]),
    ("LoadAlign<T, kPost>(n, x, 64); LoadAlign(n, x)", lambda v: v.bits[512:768]),
]:
    case("u8", code, lambda v, f=formula: {"n": f(v)})
case("u16", "MaskGenWithRegTensor<T, 15>(n, a)", lambda v: {"n": v.bits[1920:2048].repeat(2)})
case("u32", "MaskGenWithRegTensor<T, 3>(n, a)", lambda v: {"n": v.bits[192:256].repeat(4)})

# Loads.
for dist, types, skip, formula in [
    ("NORM", "u8 f16 i64", 32, lambda x, n: x[:n]),
    *[(f"BRC_B{bits}", f"u{bits}", 3, lambda x, n: x[:1].repeat(n)) for bits in (8, 16, 32)],
    *[(f"US_B{bits}", f"u{bits}", 32, lambda x, n: x[: n // 2].repeat(2)) for bits in (8, 16)],
    *[(f"DS_B{bits}", f"u{bits}", 32, lambda x, n: x[: 2 * n : 2]) for bits in (8, 16)],
    *[
        (f"UNPACK_B{b}", f"i{b}", 32, lambda x, n: woven(x[: n // 2], 0 * x[: n // 2]))
        for b in (8, 16, 32)
    ],
    ("UNPACK4_B8", "u8", 32, lambda x, n: x[:64].astype(np.uint32).view(np.uint8)),
    ("BLK", "f32", 8, lambda x, n: np.tile(x[:8], 8)),
    *[(f"E2B_B{bits}", f"u{bits}", 8, lambda x, n: x[:8].repeat(n // 8)) for bits in (16, 32)],
]:
    code = f"LoadAlign<T, LoadDist::DIST_{dist}>(d, x + {skip})"
    case(types, code, lambda v, f=formula, s=skip: f(v.x[s:], len(v.d)))
for bits in (8, 16, 32):
    dist = f"LoadDist::DIST_DINTLV_B{bits}"
    case(
        f"u{bits}",
        f"DataCopy<T, kPost, {dist}>(d, e, x, 32); LoadAlign<T, {dist}>(d, e, x)",
        lambda v: {"d": v.x[32::2][: len(v.d)], "e": v.x[33::2][: len(v.d)]},
    )
case("f32", "LoadAlign<T, kPost>(d, x, 16); DataCopy(e, x)", lambda v: {"d": v.a, "e": v.x[16:80]})
case("f16", "LoadAlign(d, x, CreateAddrReg<T>(1, 16, 2, 32, 0, 7, 3, 16))", lambda v: v.x[128:256])


def blocks_at(v, starts):
    blocks = np.stack([v.x[start : start + 8] for start in starts])
    return np.where(v.m.reshape(8, 8).any(1)[:, None], blocks, 0)


for stride in (0, 1, 3):
    case(
        "u32",
        f"LoadAlign<T, kBlocks>(d, x, {stride}, m)",
        lambda v, s=stride: blocks_at(v, np.arange(8) * 8 * s),
    )
case(
    "u32",
    "LoadAlign<T, kBlocks, kPost>(d, x, 1, 2, m); "
    "LoadAlign<T, kBlocks, PostLiteral::POST_MODE_NORMAL>(e, x, 2, 3, m)",
    lambda v: {"d": blocks_at(v, np.arange(8) * 8), "e": blocks_at(v, 40 + np.arange(8) * 16)},
)
for name in ("GatherB", "DataCopyGatherB"):
    case(
        "u32",
        f"m = CreateMask<T>(); ShiftRights(b, b, 27, m); "
        f"ShiftLefts(b, b, 5, m); {name}(d, x, b, n)",
        lambda v: blocks_at(SimpleNamespace(x=v.x, m=v.n[::4]), (v.b[:8] >> 27) * 8),
    )
case("u32", "ShiftRights(b, b, 24, m); Gather(d, x, b, m)", lambda v: v.x[v.b >> 24] * v.m)
case(
    "i8>u16",
    "ShiftRights(d, d, 6, m); DataCopyGather(d, x, d, m)",
    lambda v: v.x.view(np.uint8)[v.d >> 6] * v.m[::2],
)
case("u8 f32", "Load(d, x + 3)", lambda v: v.x[3:][: len(v.d)])
for name in ("LoadUnAlign", "DataCopyUnAlign"):
    case(
        "f16",
        f"UnalignRegForLoad u; x += 3; {name}Pre(u, x); {name}(d, u, x, 21); {name}(e, u, x)",
        lambda v: {"d": v.x[3:131], "e": v.x[24:152]},
    )
case(
    "u32",
    "UnalignReg u; AddrReg r = CreateAddrReg<T>(1, 5); "
    "LoadUnAlignPre(u, x, r); LoadUnAlign(d, u, x, r, 0)",
    lambda v: v.x[5:69],
)


# Stores.
def stored(v, *writes):
    y = v.y.copy()
    for places, values, *active in writes:
        values = np.ravel(values)
        places = places + np.arange(len(values)) if np.isscalar(places) else places
        keep = active[0] if active else slice(None)
        y.view(values.dtype)[places[keep]] = values[keep]
    return {"y": y}


case("u8 f16 f32 i64", "StoreAlign(y + 32, a, m)", lambda v: stored(v, (32, v.a, v.m)))
for bits in (8, 16, 32):
    store = f"StoreAlign<T, StoreDist::DIST_{{}}_B{bits}>"
    case(
        "u8",
        store.format("NORM") + "(y, a, m)",
        lambda v, s=bits // 8: stored(v, (0, v.a, v.m[::s].repeat(s))),
    )
    case(
        f"u{bits}",
        store.format("FIRST_ELEMENT") + "(y + 3, a, m)",
        lambda v: stored(v, (3, v.a[:1])),
    )
    case(
        f"u{bits}",
        store.format("INTLV") + "(y, a, b, CreateAddrReg<T>(1, 32), m)",
        lambda v: stored(v, (32, woven(v.a, v.b))),
    )
for dist, types, step in [
    ("PACK_B16", "u8", 2),
    ("PACK_B32", "f16", 2),
    ("PACK_B64", "u32", 2),
    ("PACK4_B32", "i8", 4),
]:
    code = f"DataCopy<T, StoreDist::DIST_{dist}>(y + 32, a, m)"
    case(types, code, lambda v, s=step: stored(v, (32, v.a[::s], v.m[::s])))
case(
    "f32",
    "StoreAlign<T, kPost>(y, a, 72, m); StoreAlign(y, b, CreateAddrReg<T>(2, 8), m)",
    lambda v: stored(v, (0, v.a, v.m), (88, v.b, v.m)),
)
EVERY_OTHER_BLOCK = np.arange(128).reshape(8, 16)[:, :8].ravel()
case(
    "f32",
    "StoreAlign<T, kBlocks, kPost>(y, a, 2, 1, m); StoreAlign<T, kBlocks>(y, b, 2, m)",
    lambda v: stored(v, (EVERY_OTHER_BLOCK, v.a, v.m), (EVERY_OTHER_BLOCK + 8, v.b, v.m)),
)
for name, types in [("Scatter", "f16 u8"), ("DataCopyScatter", "i16")]:
    case(
        types,
        "RegTensor<int16_t> i; Arange<int16_t, IndexOrder::DECREASE_ORDER>(i, 5); "
        f"{name}(y, a, (RegTensor<uint16_t>&)i, m)",
        lambda v: stored(
            v, (np.arange(132, 4, -1), v.a[:: len(v.a) // 128], v.m[:: len(v.a) // 128])
        ),
    )
case(
    "f32",
    "Store(y + 1, a); Store(y + 70, b, 3); Store(y, b, 0)",
    lambda v: stored(v, (1, v.a), (70, v.b[:3])),
)
for name in ("StoreUnAlign", "DataCopyUnAlign"):
    case(
        "f16",
        f"UnalignRegForStore u; y += 3; {name}(y, a, u, 2); {name}(y, b, u, 128); "
        f"{name}(y, a, u, 20); {name}Post(y, u, 0)",
        lambda v: stored(v, (3, np.concatenate([v.a[:2], v.b, v.a[:20]]))),
    )
SQUEEZE = "Squeeze<T, GatherMaskMode::STORE_REG>(a, {}, m); StoreUnAlign(y, a, u); "
case(
    "u32",
    f"UnalignReg u; ClearSpr<SpecialPurposeReg::AR>(); {SQUEEZE.format('a')}{SQUEEZE.format('b')}"
    "StoreUnAlignPost(y, u); Duplicate(d, Reg::GetSpr<SpecialPurposeReg::AR>())",
    lambda v: (
        stored(v, (0, np.concatenate([v.a[v.m], v.b[v.m]]))) | {"d": np.full(64, 8 * v.m.sum())}
    ),
)


def packed(bits):
    return np.packbits(bits, bitorder="little")


case(
    "u8",
    "StoreAlign<T, kPost>(y, m, 48); StoreAlign<T, MaskDist::DIST_PACK>(y, n)",
    lambda v: stored(v, (0, packed(v.m)), (48, packed(v.n[::2]))),
)
case(
    "u32",
    "UnalignReg u; y += 2; StoreUnAlign(y, m, u); StoreUnAlign(y, n, u); StoreUnAlignPost(y, u, 0)",
    lambda v: stored(v, (8, packed(v.m)), (16, packed(v.n[::4]))),
)

# A pair of registers has 64 lanes, with their low halves in the first.
PAIR = "RegTensor<T, RegTraitNumTwo> p; LoadAlign(p, x); "
case(
    "i64",
    PAIR + "Adds(p, p, -5, m); StoreAlign(y, p, m)",
    lambda v: stored(v, (0, v.x[:64] - 5, v.mask[::4])),
)
case(
    "u64>u32",
    PAIR + "Move(d, (RegTensor<U>&)p.reg[1]); Pack(e, p); "
    "n = CreateMask<T, MaskPattern::H, RegTraitNumTwo>()",
    lambda v: {"d": v.x[:64] >> 32, "e": v.x[:64], "n": bits_of(np.arange(64) < 32, 4)},
)
case(
    "i64>f32",
    PAIR + "Cast<U, T, kTrait<RegLayout::UNKNOWN, RoundMode::CAST_RINT>>(d, p, m)",
    lambda v: np.where(v.mask[::4], v.x[:64].astype(np.float32), 0),
)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    snippets = (f"SNIPPET({TYPES[c.source][0]}, {TYPES[c.target][0]}, {c.code})" for c in CASES)
    settings = (f"case {i}: {c.before}; break;" for i, c in enumerate(CASES) if c.before)
    source = tmp_path_factory.mktemp("registers") / "run.cpp"
    source.write_text(
        '#include "registers.h"\n'
        "constexpr void (*kSnippets[])(Bench&) = {\n" + "\n".join(snippets) + "};\n"
        "void run(GM_ADDR x, GM_ADDR y, int which) {\n"
        "  Run(x, y, kSnippets[which], [=] { switch (which) {" + "\n".join(settings) + "} });\n}\n"
    )
    return Kernel(source, include_dirs=[Path(__file__).with_name("kernels")])


def draw(rng, dtype, count, edges):
    if not is_float(dtype):
        bits = 8 * dtype.itemsize
        values = rng.integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype)
        values = values >> rng.integers(0, bits, count).astype(dtype) if edges else values
        return np.where(values == 0, 1, values).astype(dtype)
    values = rng.normal(0, 4, count)
    if edges:
        info = ml_dtypes.finfo(dtype)
        special = [0, -0.0, np.inf, -np.inf, np.nan, 0.5, -2.5, 3.5, 1 + 2**-8, 1 + 2**-11, 300]
        special += [-7e4, 3e9, -90, float(info.max), 3 * float(info.smallest_subnormal)]
        values = np.where(rng.random(count) < 0.7, rng.choice(special, count), values)
    return values.astype(dtype)


def comparable(x):
    """Bits, with every NaN the same."""
    bits = x.view(f"u{x.itemsize}")
    return np.where(np.isnan(x), 1, bits) if is_float(x.dtype) else bits


@pytest.mark.parametrize(
    "which", range(len(CASES)), ids=[f"{c.source}>{c.target} {c.code}" for c in CASES]
)
@np.errstate(all="ignore")
def test_call_does_what_its_model_does(kernel, which):
    each = CASES[which]
    source, target = TYPES[each.source][1], TYPES[each.target][1]
    rng = np.random.default_rng(which)
    for density, edges in [(1, False), (1, True), (0.5, True), (0.1, False), (0, False)]:
        x = draw(rng, source, 1024 // source.itemsize, edges).view(np.uint8)
        x[512:768] = draw(rng, target, 256 // target.itemsize, edges).view(np.uint8)
        mask, n = rng.random(256) < density, rng.random(256) < 0.3
        x[768:832] = packed(np.concatenate([mask, n]))
        out = rng.integers(0, 256, 1568, np.uint8)
        v = SimpleNamespace(T=source, U=target, x=x.view(source), y=out[:1024].copy(), n=n)
        v.a, v.b, v.d = x[:256].view(source), x[256:512].view(source), x[512:768].view(target)
        v.mask, v.m, v.bits = (
            mask,
            mask[:: source.itemsize],
            np.unpackbits(x, bitorder="little") > 0,
        )

        changed = each.model(v)
        expected = {"y": v.y, "d": v.d, "e": np.zeros_like(v.d), "n": n}
        expected |= changed if isinstance(changed, dict) else {"d": changed}
        kernel.run(x, out, which)

        np.testing.assert_array_equal(out[:1024], expected["y"])
        for name, start in [("d", 1024), ("e", 1280)]:
            got, wanted = out[start : start + 256].view(target), narrow(expected[name], target)
            np.testing.assert_array_equal(comparable(got), comparable(wanted.ravel()), name)
        np.testing.assert_array_equal(out[1536:], packed(np.ravel(expected["n"])))

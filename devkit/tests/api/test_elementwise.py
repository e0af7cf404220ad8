import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascops

CHIPS = ["ascend910b", "ascend950"]
F16, F32, I16, U32, I64 = np.float16, np.float32, np.int16, np.uint32, np.int64
BOTH = (F32, F16, I16)


def quotient(a, b):
    if a.dtype.kind == "f":
        return a / b
    return np.where(b == 0, -1, np.sign(a) * np.sign(b) * (abs(a) // np.where(b == 0, 1, abs(b))))


def relu(x):
    return np.maximum(x, 0)


# For each call: its formula, in the destination, the sources and the scalar; the types to try on
# both chips; and those to try on the 950 alone.
CALLS = {
    "Add": (lambda d, a, b, s: a + b, BOTH, (bfloat16, U32, I64)),
    "Sub": (lambda d, a, b, s: a - b, BOTH, (bfloat16, U32, I64)),
    "Mul": (lambda d, a, b, s: a * b, BOTH, (bfloat16, U32, I64)),
    "Div": (lambda d, a, b, s: quotient(a, b), (F32, F16), (I16, U32, I64)),
    "Max": (lambda d, a, b, s: np.maximum(a, b), BOTH, (bfloat16, U32, I64)),
    "Min": (lambda d, a, b, s: np.minimum(a, b), BOTH, (bfloat16, U32, I64)),
    "And": (lambda d, a, b, s: a & b, (I16,), (U32, I64)),
    "Or": (lambda d, a, b, s: a | b, (I16,), (U32, I64)),
    "Not": (lambda d, a, b, s: ~a, (I16,), (U32, I64)),
    "AddRelu": (lambda d, a, b, s: relu(a + b), BOTH, ()),
    "SubRelu": (lambda d, a, b, s: relu(a - b), BOTH, ()),
    "Adds": (lambda d, a, b, s: a + s, BOTH, (bfloat16, I64)),
    "Subs": (lambda d, a, b, s: a - s, (), BOTH),
    "Muls": (lambda d, a, b, s: a * s, BOTH, (bfloat16, I64)),
    "Divs": (lambda d, a, b, s: a / s, (), (F32, F16)),
    "Maxs": (lambda d, a, b, s: np.maximum(a, s), BOTH, (I64,)),
    "Mins": (lambda d, a, b, s: np.minimum(a, s), BOTH, (I64,)),
    "Ands": (lambda d, a, b, s: a & s, (), (I16, I64)),
    "Ors": (lambda d, a, b, s: a | s, (), (I16, I64)),
    "ShiftLeft": (lambda d, a, b, s: a << s, (I16, U32), (I64,)),
    "ShiftRight": (lambda d, a, b, s: a >> s, (I16, U32), (I64,)),
    "LeakyRelu": (lambda d, a, b, s: np.where(a < 0, a * s, a), (F32, F16), ()),
    "Abs": (lambda d, a, b, s: abs(a), (F32, F16), (I16, I64)),
    "Relu": (lambda d, a, b, s: relu(a), (F32, F16), (I64,)),
    "Sqrt": (lambda d, a, b, s: np.sqrt(a), (F32, F16), ()),
    "Rsqrt": (lambda d, a, b, s: 1 / np.sqrt(a), (F32, F16), ()),
    "Reciprocal": (lambda d, a, b, s: 1 / a, (F32, F16), ()),
    "Exp": (lambda d, a, b, s: np.exp(a), (F32, F16), ()),
    "Ln": (lambda d, a, b, s: np.log(a), (F32, F16), ()),
    "MulAddDst": (lambda d, a, b, s: a * b + d, (F32, F16), (I64,)),
    "Axpy": (lambda d, a, b, s: a * s + d, (F32, F16), (bfloat16, I64)),
    "FusedMulAdd": (lambda d, a, b, s: d * a + b, (F32, F16), (bfloat16,)),
    "MulAddRelu": (lambda d, a, b, s: relu(d * a + b), (F32, F16), ()),
    "FusedMulAddRelu": (lambda d, a, b, s: relu(d * a + b), (F32,), ()),
    "Duplicate": (lambda d, a, b, s: s, (*BOTH, bfloat16, U32), (I64,)),
    "Neg": (lambda d, a, b, s: -a, (), (*BOTH, I64)),
    "Prelu": (lambda d, a, b, s: np.where(a < 0, a * b, a), (), (F32, F16)),
    "AbsSub": (lambda d, a, b, s: abs(a - b), (), (F32, F16)),
}
COUNT_ONLY = {"Neg", "Prelu", "AbsSub"}
INEXACT = {"Exp", "Ln", "Rsqrt"}


def operands(arena, dtype):
    """Sixteenths, whose products are exact, so that a fused add changes nothing."""
    stretches = arena.fill(dtype)
    for each in stretches:
        if np.dtype(dtype).kind not in "iu":
            each[:] = np.clip(np.round(each.astype("f8") * 16), -127, 127) / 16
    return stretches


def wide(values):
    return values.astype(object if values.dtype.kind in "iu" else "f8")


def narrow(values, dtype):
    if np.dtype(dtype).kind in "iu":
        return np.array(np.asarray(values, object) % 2**64, np.uint64).astype(dtype)
    return values


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("name", CALLS)
def test_call_in_every_form(arena, spans, name, chip):
    formula, everywhere, newer = CALLS[name]
    for dtype in everywhere + newer * (chip == "ascend950"):
        stretches = operands(arena, dtype)
        all_forms = dtype in (F32, I16) and name not in COUNT_ONLY
        for span in spans if all_forms else spans[:2]:
            places = [span.places(operand, dtype) for operand in range(3)]
            values = formula(*(wide(x[at]) for x, at in zip(stretches, places, strict=True)), 3)
            after = arena.run(name, dtype, span, chip=chip, scalar=3)
            arena.check(after, dtype, places[0], narrow(values, dtype), ulps=name in INEXACT)
    for dtype in newer * (chip == "ascend910b"):
        with pytest.raises(ascops.KernelError, match=f"unsupported: .*{name}"):
            arena.run(name, dtype, spans[0], chip=chip, scalar=3)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("scalar_first", lambda d, a, b: 3 - a),
        ("element_second", lambda d, a, b: a - b[3]),
        ("element_first", lambda d, a, b: b[3] - a),
        ("duplicate_element", lambda d, a, b: b[0]),
        ("operators", lambda d, a, b: a * b - a),
    ],
)
def test_other_kinds_of_operand(arena, name, formula):
    d, a, b = operands(arena, F32)
    after = arena.run(name, F32, arena.Span("count", 70), scalar=3)
    arena.check(after, F32, slice(70), formula(d[:70], a[:70], b[:70]))


@pytest.mark.parametrize("dtype", [F16, F32])
def test_the_950_inverts_the_bits_of_floats(arena, dtype):
    after = arena.run("Not", dtype, arena.Span("count", 70))
    arena.check(after, "u1", slice(size := 70 * np.dtype(dtype).itemsize), ~arena.memory[1, :size])


def test_the_950_takes_reciprocals_of_wide_integers(arena):
    arena.memory[1].view(I64)[:4] = 1, -1, 2, -(2**40)
    arena.check(arena.run("Reciprocal", I64, arena.Span("count", 4)), I64, slice(4), [1, -1, 0, 0])


def test_half_products_accumulate_in_float(arena):
    (d,), (a,) = arena.fill(F32, [0]), arena.fill(F16, [1])
    after = arena.run("half_into_float", F32, arena.Span("count", 300))
    arena.check(after, F32, slice(300), d[:300] + a[:300].astype("f8") ** 2)


def test_repeats_accumulate_when_the_stride_is_zero(arena):
    d, a, _ = operands(arena, F32)
    after = arena.run("accumulate", F32, arena.Span("lanes", 37, 5), chip="ascend910b")
    arena.check(after, F32, slice(37), d[:37] + a[:320].reshape(5, 64)[:, :37].sum(0))


def test_indices(arena, spans):
    for span in spans[:4]:
        repeat, lane = span.lanes(64)
        after = arena.run("CreateVecIndex", F32, span, scalar=-5)
        arena.check(after, F32, span.places(0, F32), 64 * repeat + lane - 5)


def test_copy(arena, spans):
    _, a, _ = arena.fill(I16)
    for span in spans[:7]:
        after = arena.run("Copy", I16, span)
        arena.check(after, I16, span.places(0, I16), a[span.places(1, I16)])


def test_copy_counts_each_repeat_in_counter_mode(arena):
    _, a, _ = arena.fill(I16)
    span = arena.Span("register counter", 150, 2, (1, 12, 1, 10, 1, 8))
    after = arena.run("Copy", I16, span, chip="ascend910b")
    arena.check(after, I16, np.r_[:150, 192:342], a[np.r_[:150, 160:310]])


@pytest.mark.parametrize(("chip", "count"), [("ascend910b", 99), ("ascend950", 1)])
def test_only_the_910b_takes_a_count_from_the_register(arena, chip, count):
    _, a, _ = arena.fill(F32)
    after = arena.run("count_from_register", F32, arena.Span("register counter", 99), chip=chip)
    arena.check(after, F32, slice(count), a[:count] + 1)


def test_a_count_form_restores_the_mask(arena):
    _, a, b = arena.fill(F32)
    b[:] = abs(b)
    after = arena.run("mask_after_a_count", F32, arena.Span("register counter", 5))
    arena.check(after, F32, slice(64), abs(a[:64]))


@pytest.mark.parametrize("span", [("lanes", 0, 2), ("lanes", 64, 0), ("count", 0), ("counter", 0)])
def test_no_lanes_change_nothing_on_the_910b(arena, span):
    arena.check(arena.run("Add", F32, arena.Span(*span), chip="ascend910b"), F32, [], [])


def test_shifts_at_their_limits(arena):
    _, a, _ = arena.fill(I16)
    span = arena.Span("count", 128)
    arena.check(arena.run("ShiftLeft", I16, span, scalar=100), I16, slice(128), 0)
    arena.check(arena.run("ShiftRight", I16, span, scalar=100), I16, slice(128), a[:128] >> 15)
    after = arena.run("rounded_shift", I16, span, scalar=5, chip="ascend910b")
    arena.check(after, I16, slice(128), (a[:128].astype(int) + 16) >> 5)
    with pytest.raises(ascops.KernelError, match="shift must be from 0 to 16: it is 17"):
        arena.run("ShiftLeft", I16, span, scalar=17, chip="ascend910b")
    with pytest.raises(ascops.KernelError, match="ascend950 has no rounding in ShiftRight"):
        arena.run("rounded_shift", I16, span, scalar=5)


@pytest.mark.parametrize(
    ("name", "chip", "a", "b", "result"),
    [
        ("Div", "ascend950", 2.0**-100, 2.0**30, 0),
        ("Div", "ascend910b", 2.0**-100, 2.0**30, 2.0**-130),
        ("exact_div", "ascend950", 2.0**-100, 2.0**30, 2.0**-130),
        ("Sqrt", "ascend950", 2.0**-130, 0, 0),
        ("Exp", "ascend950", -100, 0, 0),
        ("exact_exp", "ascend950", -100, 0, np.exp(-100)),
        ("Mul", "ascend950", 2.0**-100, 2.0**-30, 2.0**-130),
        ("Max", "ascend950", 1, np.nan, np.nan),
        ("Min", "ascend910b", np.nan, 1, np.nan),
        ("Relu", "ascend950", np.nan, 0, np.nan),
    ],
)
def test_subnormals_and_nan(arena, name, chip, a, b, result):
    arena.memory.view(F32)[1:3, 0] = a, b
    arena.check(arena.run(name, F32, arena.Span("count", 1), chip=chip), F32, [0], [result])


@pytest.mark.parametrize(
    ("dtype", "mode", "a", "sums"),
    [
        (F16, 0, [6e4, -6e4, np.nan], [np.inf, -np.inf, np.nan]),
        (F16, 1, [6e4, -6e4, np.nan], [65504, -65504, 0]),
        (F16, 3, [6e4, -6e4, np.nan], [np.inf, -np.inf, np.nan]),
        (I16, 0, [20000, -20000, 1], [-25536, 25536, 2]),
        (I16, 2, [20000, -20000, 1], [32767, -32768, 2]),
    ],
)
def test_control_bits_choose_saturation(arena, dtype, mode, a, sums):
    arena.memory.view(dtype)[1:3, :3] = a
    chip = "ascend910b" if mode == 1 else "ascend950"  # Only it has SetSaturationFlag.
    after = arena.run("Add", dtype, arena.Span("count", 3), mode=mode, chip=chip)
    arena.check(after, dtype, slice(3), sums)

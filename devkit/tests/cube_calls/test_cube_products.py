"""Mmad, and the copies out of L0C."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal as equal

from .script import (
    BF16,
    BIAS,
    CHIPS,
    DEQF16,
    F8,
    F16,
    F32,
    F322BF16,
    F322F16,
    GM,
    I4,
    I8,
    I32,
    L0A,
    L0B,
    L0C,
    L1,
    NEW,
    NO_QUANT,
    NOWHERE,
    OLD,
    QF322B8,
    REQ8,
    SCALES,
    U64,
    UB,
    At,
    Script,
    draw,
    nz,
    sums_of,
    times,
)


@CHIPS
@pytest.mark.parametrize("dtype", [I8, F16, BF16, F32], ids=str)
def test_a_product_adds_to_the_last_and_takes_exactly_k_terms(chip, dtype):
    s, a, b = Script(chip), draw(dtype, 30, 72), draw(dtype, 72, 40)
    s.multiply(a, b)
    equal(s.product(dtype, 30, 40, 69, start="sums"), times(a, b) + times(a[:, :69], b[:69]))


@pytest.mark.parametrize(
    ("chip", "dtype", "start"),
    [
        (OLD, F32, "bias"),
        (OLD, I32, "table"),
        (OLD, F16, "bias"),
        (NEW, F32, "table"),
        (NEW, F16, "bias"),
        (NEW, BF16, "bias"),
    ],
)
def test_a_bias(chip, dtype, start):
    factors = I8 if dtype == I32 else F16
    s, a, b, bias = Script(chip), draw(factors, 20, 32), draw(factors, 32, 64), draw(dtype, 64)
    table = At(BIAS, sums_of(factors), 128 * (start == "bias"))
    blocks = bias.nbytes // (64 if chip == OLD else 32)
    s("Copy" if dtype.itemsize == 4 else "Widen", table, s.stage(bias), 1, blocks)
    s.left(a)
    s.right(b)
    result = s.product(factors, 20, 64, 32, start=start, bias=table if start == "bias" else NOWHERE)
    equal(result, times(a, b) + bias.astype(float))


@CHIPS
def test_one_row_is_read_as_a_vector_unless_that_is_disabled(chip):
    s, a, b = Script(chip), draw(F16, 1, 256), draw(F16, 256, 20)
    s.load(L0A, a)
    s.right(b)
    equal(s.product(F16, 1, 20, 256), times(a, b))
    if chip == NEW:
        s.left(a)
        equal(s.product(F16, 1, 20, 256, more=[False, True]), times(a, b))


@pytest.mark.parametrize(("chip", "bits"), [(OLD, 11), (NEW, 10)])
@pytest.mark.parametrize(("away", "units"), [(False, [0, 2, 0, 1]), (True, [1, 2, 0, 1])])
def test_hf32_rounds_the_factors(chip, bits, away, units):
    s, unit = Script(chip), 2.0**-bits
    s.set("Hf32", away)
    s.hold(1 + unit * np.array([[0.5, 1.5], [0.25, 0.75]], F32))
    s.store(F32, 2, 2)
    equal(s.run(F32, 4), 1 + unit * np.array(units))


@CHIPS
@pytest.mark.parametrize("saturate", [False, True])
def test_control_bit_48_saturates(chip, saturate):
    def script(a, b):
        s = Script(chip)
        s.set("Saturate", saturate)
        s.multiply(np.array(a, F32)[:, None], np.array([[b]], F32))
        return s

    s = script([3e38, -3e38, np.nan], 2)
    s.store(F32, 3, 1)
    s.set("Saturate", False)
    most = np.finfo(F32).max
    equal(s.run(F32, 3), [most, -most, 0] if saturate else [np.inf, -np.inf, np.nan])
    s = script([1e5, 1], 1)
    s.fixpipe("Nd", At(GM, F16), At(L0C, F32), 2, 1, 1, mode=F322F16)
    s.set("Saturate", False)
    equal(s.run(F16, 2), [65504 if saturate else np.inf, 1])


def test_the_910b_multiplies_nibbles():
    def staged(matrix):
        pairs = matrix[:, ::2] & 15 | matrix[:, 1::2] << 4
        return s.stage(nz(pairs))._replace(dtype=I4)

    s, a, b = Script(OLD), draw(I8, 32, 128), draw(I8, 128, 64)
    s("Img2col", At(L0A, I4), staged(a), 32, 128)
    s("Transpose", At(L0B, I4), staged(b), 0, 2, 1, 3, 0)
    equal(s.product(I4, 32, 64, 101), times(a[:, :101], b[:101]))


def test_only_the_950_multiplies_8_bit_floats():
    def script(chip):
        s = Script(chip)
        s.left(a)
        s.right(b)
        return s

    a, b = (draw(F32, 16, 40) / 4).astype(F8), draw(F8, 40, 16)
    equal(script(NEW).product(F8, 16, 16, 40), times(a, b))
    s = script(OLD)
    s.mmad(F8, 16, 16, 40)
    s.fault("unsupported", "makes no float from fp8_e4m3fn_t")


def test_l1_and_l0c_can_be_printed(capfd):
    s = Script(OLD)
    s.hold(np.array([[1, 2], [3, 4]], F32))
    s("Dump", s.stage(np.array([5, 6], F16)), NOWHERE, 2)
    s("Dump", At(L0C, F32, 64), NOWHERE, 2)
    s.run()
    assert re.findall(r"\[(.*)\]", capfd.readouterr().out) == ["5, 6", "3, 4"]


def floats(*shape):
    return np.random.default_rng(0).normal(0, 30, shape).astype(F32)


@CHIPS
@pytest.mark.parametrize(("dtype", "mode"), [(F32, NO_QUANT), (F16, F322F16), (BF16, F322BF16)])
def test_rows_round_to_even_after_a_relu_and_spare_what_lies_between(chip, dtype, mode):
    s, c, expected = Script(chip), floats(21, 35), np.full((21, 37), 9, dtype)
    s.hold(c)
    s.fixpipe("Nd", At(GM, dtype, dtype.itemsize), At(L0C, F32), 21, 35, 37, relu=True, mode=mode)
    start = expected.copy()
    expected[:, 1:36] = np.maximum(c, 0).astype(dtype)
    equal(s.run(start=start), expected)


@pytest.mark.parametrize(
    ("chip", "call", "stride"),
    [(OLD, "Nd", 2), (NEW, "NdNew", 32), (OLD, "Lower", 2), (NEW, "Lower", 32)],
)
def test_several_matrices(chip, call, stride):
    s, c = Script(chip), floats(10, 64)
    s.hold(c)
    if call == "Lower":
        s.set("SetMatrices", 2, stride, 200)
    s.fixpipe(call, At(GM, F32), At(L0C, F32), 10, 20, 20, matrices=(2, stride, 200))
    equal(s.run(F32, 2, 10, 20), [c[:, :20], c[:, 32:52]])


@pytest.mark.parametrize(
    ("chip", "call", "dtype", "width", "unit"),
    [
        (OLD, "Nz", F16, 16, 16),
        (OLD, "Nz", F32, 16, 8),
        (OLD, "Nz", F32, 8, 8),
        (NEW, "NzNew", F32, 16, 1),
    ],
)
def test_strips(chip, call, dtype, width, unit):
    s, c = Script(chip), floats(20, 48)
    s.hold(c)
    options = {"mode": F322F16 if dtype == F16 else NO_QUANT, "split": width == 8}
    s.fixpipe(call, At(GM, dtype), At(L0C, F32), 20, 48, 20 * width // unit, **options)
    equal(s.run(dtype, c.size), nz(c.astype(dtype), width, rows=1))


def test_columns_of_every_second_row():
    s, c = Script(NEW), floats(30, 20)
    s.hold(c)
    s.fixpipe("Dn", At(GM, F16), At(L0C, F32), 15, 20, 15, mode=F322F16, row_stride=2, rows=32)
    equal(s.run(F16, 20, 15), c[::2].T.astype(F16))


@CHIPS
def test_a_result_in_l1_is_the_next_products_factor(chip):
    s, a, b = Script(chip), draw(F16, 16, 16), draw(F16, 16, 32)
    s.multiply(a, b)
    s.fixpipe("Nz", At(L1, F16), At(L0C, F32), 16, 32, 16, mode=F322F16)
    s("Load", At(L0A, F16), At(L1, F16), 0, 2, 1)
    s.right(b.T)
    equal(s.product(F16, 16, 16, 32), times(times(a, b), b.T))


@pytest.mark.parametrize(("halves", "rows", "columns"), [(0, 20, 64), (1, 10, 64), (2, 20, 32)])
def test_a_result_goes_to_one_vector_core_or_half_to_each(halves, rows, columns):
    s, c = Script(NEW), floats(20, 64)
    s.hold(c)
    s.fixpipe("ToUb", At(UB, F32), At(L0C, F32), 20, 64, columns, halves=halves, to=1)
    s.set("Signal")
    for core in (1, 2):
        s.set("Await", core=core)
        if halves or core == 2:
            out = At(GM, F32, c.nbytes // 2 * (core - 1) * bool(halves))
            s("Copy", out, At(UB, F32), 1, rows * columns // 8, core=core)
    equal(s.run(F32, c.size), np.ravel(np.hsplit(c, 2) if halves == 2 else c))


@CHIPS
def test_an_atomic_copy_adds(chip):
    s, c, start = Script(chip), floats(5, 7), draw(F32, 5, 7)
    s.hold(c)
    s.set("Atomic", True)
    s.store(F32, 5, 7)
    s.set("Atomic", False)
    equal(s.run(start=start), start + c)


def scale_bits(factors, offset=0):
    """The scales of signed results, and the factors that they keep."""
    bits = np.array(factors, F32).view(np.uint32)
    scales = bits.astype(U64) | np.uint64((offset % 512) << 37 | 1 << 46)
    return scales, (bits & np.uint32(0xFFFFE000)).view(F32)


def bytes_of(values, offset):
    return np.clip(np.clip(np.rint(values), -256, 255) + offset, -128, 127)


@CHIPS
@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize(
    ("factors", "dtype", "mode"), [(I8, F16, DEQF16), (I8, I8, REQ8), (F16, I8, QF322B8)]
)
def test_scales(chip, factors, dtype, mode, by_columns):
    s, a, b = Script(chip), draw(factors, 20, 64), draw(factors, 64, 32)
    scales, kept = scale_bits(np.linspace(0.1, 1.3, 32) if by_columns else [0.7], -20)
    s.multiply(a, b)
    given = {"scales": s.stage(scales)} if by_columns else {"scale": int(scales[0])}
    s.fixpipe(
        "Nd", At(GM, dtype), At(L0C, sums_of(factors)), 20, 32, 32, mode=mode + by_columns, **given
    )
    scaled = times(a, b).astype(F32) * kept
    equal(s.run(dtype, 20, 32), scaled.astype(F16) if dtype == F16 else bytes_of(scaled, -20))


@pytest.mark.parametrize(("chip", "shift"), [(OLD, 3), (NEW, 0)])
def test_only_the_910b_shifts_first(chip, shift):
    s, a, b = Script(chip), draw(I8, 16, 32), draw(I8, 32, 16)
    s.multiply(a, b)
    scale = int(scale_bits([1])[0][0]) | 1 << 36 | 2 << 32
    s.fixpipe("Nd", At(GM, F16), At(L0C, I32), 16, 16, 16, mode=DEQF16, scale=scale)
    equal(s.run(F16, 16, 16), times(a, b).astype(int) >> shift)


def test_strips_of_bytes_merge_in_pairs():
    s, a, b = Script(OLD), draw(I8, 20, 32), draw(I8, 32, 48)
    s.multiply(a, b)
    s.fixpipe(
        "Nz", At(GM, I8), At(L0C, I32), 20, 48, 20, mode=REQ8, scale=int(scale_bits([1])[0][0])
    )
    c = bytes_of(times(a, b), 0)
    equal(s.run(I8, c.size), np.concatenate([c[:, :32].ravel(), c[:, 32:].ravel()]))


@CHIPS
@pytest.mark.parametrize(("call", "by_columns"), [("Lower", False), ("Lower", True), ("Nd", True)])
def test_scales_from_registers(chip, call, by_columns):
    s, a, b = Script(chip), draw(I8, 16, 32), draw(I8, 32, 32)
    scales, kept = scale_bits(np.linspace(0.1, 1.3, 32) if by_columns else [0.7])
    s.multiply(a, b)
    s.set("SetMatrices", 1, 0, 0)
    if by_columns:
        s("Copy", At(SCALES, U64, 128), s.stage(scales), 1, 2 if chip == OLD else 4)
        s("SetScales", At(SCALES, U64, 128))
    else:
        s.set("SetScale", int(scales[0]))
    s.fixpipe(call, At(GM, I8), At(L0C, I32), 16, 32, 32, mode=REQ8 + by_columns, relu=1)
    equal(s.run(I8, 16, 32), bytes_of(np.maximum(times(a, b), 0).astype(F32) * kept, 0))

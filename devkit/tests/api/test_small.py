"""The types of 8 bits and of 4, against ml_dtypes or a table made from the vendor's description."""

import ml_dtypes
import numpy as np
import pytest

import ascops

# As in checker::Type.
PLACES = {"i2": 2, "f2": 8, "bfloat16": 9, "f4": 10, "int4": 14, "e2m1": 15, "e1m2": 16}
PLACES |= {"e4m3": 17, "e5m2": 18, "hi8": 19, "e8m0": 20, "c4": 21, "c8": 22}
NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, _, HYBRID = range(8)
BYTES = np.arange(256, dtype=np.uint8)


def hifloat8(bits):
    text = f"{bits:08b}"
    sign, rest = -1 if text[0] == "1" else 1, text[1:]
    if rest in ("0000000", "1101111"):
        return {0: 0, 0x80: np.nan}.get(bits, sign * np.inf)
    if rest.startswith("0000"):
        return sign * 2.0 ** (int(rest, 2) - 23)
    widths = {"0001": 0, "001": 1, "01": 2, "10": 3, "11": 4}
    (prefix,) = filter(rest.startswith, widths)
    rest = rest.removeprefix(prefix)
    field, fraction = rest[: widths[prefix]], rest[widths[prefix] :]
    exponent = int("1" + field[1:], 2) * (-1) ** int(field[0]) if field else 0
    return sign * 2.0**exponent * (1 + int(fraction, 2) / 2 ** len(fraction))


VALUES = {
    "int4": np.r_[:8, -8:0].astype("f8"),
    "e2m1": BYTES[:16].view(ml_dtypes.float4_e2m1fn).astype("f8"),
    "e1m2": np.r_[np.arange(8) / 4, -(np.arange(8) / 4)],
    "e4m3": BYTES.view(ml_dtypes.float8_e4m3fn).astype("f8"),
    "e5m2": BYTES.view(ml_dtypes.float8_e5m2).astype("f8"),
    "hi8": np.array([hifloat8(bits) for bits in range(256)]),
    "e8m0": BYTES.view(ml_dtypes.float8_e8m0fnu).astype("f8"),
}
PAIRS = [("int4", "f2"), ("int4", "i2"), ("e2m1", "bfloat16"), ("e1m2", "bfloat16")]
PAIRS += [("e4m3", "f4"), ("e5m2", "f4"), ("hi8", "f4"), ("hi8", "f2")]


def decoded(small, data):
    four_bits = len(VALUES[small]) == 16
    return VALUES[small][np.c_[data & 15, data >> 4].ravel() if four_bits else data]


def rounded(small, x, mode):
    """Within the type's range, from the two neighbours."""
    table = np.unique(VALUES[small][np.isfinite(VALUES[small])])
    x = np.clip(x.astype("f8"), table[0], table[-1])
    below = np.searchsorted(table, x, "right") - 1
    low, high = table[below], table[np.searchsorted(table, x)]
    even = (below - np.searchsorted(table, 0)) % 2 == 0
    up = {FLOOR: False, CEIL: True, TRUNC: x < 0}.get(mode)
    if up is None:
        up = np.where(x - low == high - x, x > 0 if mode == ROUND else ~even, x - low > high - x)
    return np.where(up, high, low)


def edges(small, wide):
    """Each number of the type, each midpoint, and the wide numbers beside those."""
    table = np.unique(VALUES[small][np.isfinite(VALUES[small])])
    x = np.r_[table, (table[1:] + table[:-1]) / 2].astype(wide)
    x = np.r_[x, x[:1]]
    if wide == "i2":
        return np.r_[x, np.int16([100, -100])]
    return np.concatenate([x, np.nextafter(x, x[0]), np.nextafter(x, -x[0])])


def cast(arena, to, source, x, mode, saturate=0, span=None, name="Cast", **options):
    arena.memory[1, : x.nbytes] = x.view("u1")
    scalar = np.uint32(PLACES[to] | PLACES[source] << 8 | saturate << 16)
    count = x.size * (2 if len(VALUES.get(source, ())) == 16 else 1)
    span = span or arena.Span("count", count)
    return arena.run(name, "u1", span, scalar=scalar, mode=mode, **options)


def narrow(arena, small, x, mode, saturate=0):
    source = x.dtype.name if x.dtype.name in PLACES else x.dtype.str[1:]
    return decoded(small, cast(arena, small, source, x, mode, saturate)[0])[: x.size]


@pytest.mark.parametrize(("small", "wide"), PAIRS)
def test_widening_every_number(arena, small, wide):
    expected = decoded(small, BYTES)
    arena.check(cast(arena, wide, small, BYTES, NONE), wide, slice(expected.size), expected)


@pytest.mark.parametrize(("small", "wide"), PAIRS)
def test_narrowing_at_every_edge(arena, small, wide):
    x = edges(small, wide)
    modes = {"e4m3": [RINT], "e5m2": [RINT], "hi8": [ROUND]}.get(small, range(RINT, TRUNC + 1))
    for mode in [NONE] if wide == "i2" else modes:
        np.testing.assert_array_equal(narrow(arena, small, x, mode), rounded(small, x, mode))


@pytest.mark.parametrize(
    ("small", "dtype"), [("e4m3", ml_dtypes.float8_e4m3fn), ("e5m2", ml_dtypes.float8_e5m2)]
)
def test_overflow_of_the_ieee_like(arena, small, dtype):
    x = np.float32([464, 465, -61439, -61440, 1e30, np.inf, -np.inf, np.nan])
    np.testing.assert_array_equal(narrow(arena, small, x, RINT), x.astype(dtype).astype("f8"))
    clipped = rounded(small, x[:-1], RINT)
    np.testing.assert_array_equal(narrow(arena, small, x, RINT, 1), [*clipped, 0])
    np.testing.assert_array_equal(narrow(arena, small, x, RINT, 2), [*clipped, np.nan])


def test_overflow_of_the_rest(arena):
    x = np.float32([40959, 40960, -np.inf, np.nan])
    np.testing.assert_array_equal(narrow(arena, "hi8", x, ROUND), [2**15, np.inf, -np.inf, np.nan])
    assert narrow(arena, "hi8", x, ROUND, 1).tolist() == [2**15, 2**15, -(2**15), 0]
    assert narrow(arena, "e2m1", x.astype("bfloat16"), RINT).tolist() == [6, 6, -6, 0]
    assert narrow(arena, "int4", x.astype("f2"), RINT).tolist() == [7, 7, -8, 0]


def test_hybrid_rounding_goes_by_the_last_bits(arena):
    # 17 lies a quarter of the way from 16 to 20. Near 1, the last bits play no part.
    bits = np.float32([17, 17, 1.05, 1.07]).view("u4") & ~np.uint32(0x3FFF)
    x = (bits | np.uint32([0x1000, 0x1100, 0, 0x3FFF])).view("f4")
    assert narrow(arena, "hi8", x, HYBRID).tolist() == [20, 16, 1, 1.125]


def test_pairs_of_lanes_in_the_repeat_form(arena):
    x = np.arange(-8, 8).astype("f2").repeat(16)
    for span, kept in [
        (arena.Span("lanes", 70, 2, (1, 2, 1, 8, 0, 0)), np.r_[:35, 64:99]),
        (arena.Span("register bits", 3 << 126 | 12, 2, (1, 2, 1, 8, 0, 0)), [1, 63, 65, 127]),
    ]:
        after = cast(arena, "int4", "f2", x, NONE, span=span, chip="ascend910b")
        arena.check(after, "u1", kept, (x[::2].astype("i1").view("u1") & 15)[kept] * 17)


@pytest.mark.parametrize(("small", "wide"), [*PAIRS, ("e8m0", "bfloat16")])
def test_register_casts(arena, small, wide):
    parts = decoded(small, BYTES).size // 256
    step = parts * np.dtype(wide).itemsize
    mask = arena.random.random(256) < 0.7
    arena.memory[3, :32] = np.packbits(mask, bitorder="little")
    data = arena.random.permutation(BYTES)
    after = cast(arena, wide, small, data, NONE, name="register_cast")
    expected = np.where(mask[1::step].repeat(parts), decoded(small, data[1::step]), 0)
    arena.check(after, wide, slice(expected.size), expected)

    x = decoded(small, data[::step]).astype(wide)
    after = cast(arena, small, wide, x, NONE, name="register_cast")[0, :256].reshape(-1, step)
    assert not after[~mask[::step]].any()
    assert not np.delete(after, 1, axis=1).any()
    active = x[mask[::step].repeat(parts)].astype("f8")
    np.testing.assert_array_equal(decoded(small, after[mask[::step], 1]), active)


@pytest.mark.parametrize("part", ["f2", "f4"])
def test_complex_arithmetic(arena, part):
    _, a, b = (each[:64].astype("f8").view("c16") for each in arena.fill(part))
    expected = np.r_[a + b, a - b, a * b, a / b, a * (2 - 1j), np.full(32, 3)].view("f8")
    after = arena.run("arithmetic", part, arena.Span("count", 0), mode=part == "f4")
    arena.check(after, part, slice(expected.size), expected)


def test_complex_casts_and_registers(arena):
    _, a, b = arena.fill("f4")
    arena.memory[3, :32] = 255
    product = a[:64].astype("f8").view("c16") * b[:64].astype("f8").view("c16")
    after = arena.run("register_product", "f4", arena.Span("count", 0))
    arena.check(after, "f4", slice(64), product.view("f8"))
    x = a[:602].copy()
    arena.check(cast(arena, "c4", "c8", x.view("c8"), RINT), "f2", slice(602), x)
    x = x.astype("f2")
    arena.check(cast(arena, "c8", "c4", x.view("u4"), NONE), "f4", slice(602), x)


def test_copies_and_scalars(arena):
    x, span = arena.memory[1], arena.Span("count", 0)
    expected = np.r_[x[:30], 0x3E, 0x3E, x[3:67], np.uint32([2 * 8192]).view("u1")]
    arena.check(arena.run("copies", "u1", span), "u1", slice(100), expected)
    expected = [2.25, -20, -3, VALUES["e5m2"][x[1]]]
    arena.check(arena.run("scalars", "f4", span), "f4", slice(4), expected)


@pytest.mark.parametrize(
    ("small", "wide", "count", "mode", "chip", "message"),
    [
        ("int4", "f2", 7, RINT, "ascend950", "make the count or the mask even"),
        ("int4", "i2", 8, NONE, "ascend910b", "ascend910b has no Cast from int16_t to int4b_t"),
        ("e4m3", "f4", 8, RINT, "ascend910b", "ascend910b has no Cast from float to fp8_e4m3fn_t"),
        ("e5m2", "f4", 8, FLOOR, "ascend950", "does not take CAST_FLOOR"),
        ("hi8", "f2", 8, RINT, "ascend950", "use RoundMode::CAST_ROUND"),
        ("e8m0", "bfloat16", 8, RINT, "ascend950", "has no Cast from bfloat16_t to fp8_e8m0_t"),
        ("int4", "f2", 3 * 4096 + 2, RINT, "ascend950", "out-of-tensor"),
    ],
)
def test_faulty_casts(arena, small, wide, count, mode, chip, message):
    with pytest.raises(ascops.KernelError, match=message):
        cast(arena, small, wide, BYTES, mode, span=arena.Span("count", count), chip=chip)

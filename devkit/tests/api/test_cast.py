import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import ascops

NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)
FIVE = (RINT, FLOOR, CEIL, ROUND, TRUNC)
DIRECTIONS = {
    NONE: round,
    RINT: round,
    FLOOR: math.floor,
    CEIL: math.ceil,
    ROUND: lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
    TRUNC: math.trunc,
    ODD: lambda x: x if x.denominator == 1 else math.floor(x) | 1,
}

# From, to, and the modes of the 910B and of the 950.
ROWS = [
    ("float16 bfloat16 int16", "float32", (NONE,), (NONE,)),
    ("int8 uint8", "float16", (NONE,), (NONE,)),
    ("int32", "int16 int64", (NONE,), (NONE,)),
    ("int64", "int32", (NONE,), (NONE,)),
    ("float32", "float16", (NONE, *FIVE, ODD), (NONE, *FIVE, ODD)),
    ("float32", "bfloat16 int16 int32 int64 float32", FIVE, FIVE),
    ("float16", "int16 int32", FIVE, FIVE),
    ("bfloat16", "int32", FIVE, FIVE),
    ("int64", "float32", FIVE, FIVE),
    ("float16", "int8 uint8", (NONE, *FIVE), FIVE),
    ("int16", "float16", (NONE, *FIVE), FIVE),
    ("int32", "float32", (NONE, *FIVE), FIVE),
    ("float16", "bfloat16", (), FIVE),
    ("bfloat16", "float16", (), FIVE),
    ("int8", "int16 int32", (), (NONE,)),
    ("uint8", "uint16 uint32", (), (NONE,)),
    ("int16", "uint8 int32 uint32", (), (NONE,)),
    ("uint16", "uint8 uint32", (), (NONE,)),
    ("int32", "uint8 uint16", (), (NONE,)),
    ("uint32", "uint8 int16 uint16", (), (NONE,)),
    ("int64", "float64", (), FIVE),
    ("float64", "bfloat16 float32", (), FIVE),
    ("float64", "int32 int64", (), (TRUNC,)),
    ("float32", "int8 uint8", (), ()),
]
PAIRS = [(a, b, *modes) for row, to, *modes in ROWS for a in row.split() for b in to.split()]


def converted(value, to, mode, whole=False):
    """In exact arithmetic."""
    if to.kind in "iu":
        least, most = int(np.iinfo(to).min), int(np.iinfo(to).max)
        return 0 if value != value else DIRECTIONS[mode](Fraction(min(max(value, least), most)))
    if value == 0 or not math.isfinite(value):
        return value
    limits = ml_dtypes.finfo(to)
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    unit = Fraction(2) ** (0 if whole else max(exponent - 1, limits.minexp) - limits.nmant)
    return float(DIRECTIONS[mode](Fraction(value) / unit) * unit)


def sources(arena, dtype, to):
    """Random bits, ties and the ends of the range."""
    source = arena.memory[1].view(dtype)
    if dtype.kind in "iu":
        edges = [
            0,
            1,
            -1,
            255,
            2049,
            2051,
            -2049,
            2**24 + 1,
            -(2**24) - 3,
            2**53 + 1,
            2**62 + 2**38 + 1,
        ]
        source[:13] = np.array([*edges, 2**63 - 1, -(2**63)]).astype(dtype)
        return source[:96].tolist()
    edges = [0, 0.5, 1.5, 2.5, -0.5, -2.5, 1 + 2**-11, -1 - 3 * 2**-8, 2**-25, 3 * 2**-25, 127.5]
    source[:16] = [*edges, -128.5, 2**31, np.inf, -np.inf, np.nan]
    source[16:64] = arena.random.normal(0, 100, 48)
    if to.kind not in "iu":
        # The documents leave open what overflow gives in a directed mode.
        source[
            np.isfinite(source) & (abs(source.astype("f8")) > float(ml_dtypes.finfo(to).max))
        ] = 7
    return source[:96].astype("f8").tolist()


@pytest.mark.parametrize(("source", "to", "on_910b", "on_950"), PAIRS, ids=lambda x: str(x)[:8])
def test_pair_in_every_mode(arena, source, to, on_910b, on_950):
    source, to = np.dtype(source), np.dtype(to)
    values, span = sources(arena, source, to), arena.Span("count", 96)
    for mode in DIRECTIONS:
        for chip, modes in ("ascend910b", on_910b), ("ascend950", on_950):
            if mode in modes:
                after = arena.run(None, to, span, source=source, mode=mode, chip=chip)
                arena.check(
                    after, to, slice(96), [converted(x, to, mode, to == source) for x in values]
                )
            elif mode <= RINT:
                with pytest.raises(ascops.KernelError, match=r"unsupported: .*Cast"):
                    arena.run(None, to, span, source=source, mode=mode, chip=chip)


@pytest.mark.parametrize(("source", "to"), [("float16", "float32"), ("float32", "float16")])
def test_repeats_count_lanes_in_the_wider_type(arena, spans, source, to):
    (values,) = arena.fill(source, [1])
    for span in spans[2:]:
        after = arena.run(None, to, span, source=source)
        arena.check(after, to, span.places(0, to, 64), values[span.places(1, source, 64)])


@pytest.mark.parametrize(
    ("name", "source", "to", "mode", "values", "results"),
    [
        (None, "float32", "float16", RINT, [7e4, -7e4, np.nan], [np.inf, -np.inf, np.nan]),
        ("saturating", "float32", "float16", RINT, [7e4, -np.inf, np.nan], [65504, -65504, 0]),
        ("wrapping", "int32", "int16", NONE, [65537, -32769, 5], [1, 32767, 5]),
        ("wrapping", "float32", "int16", TRUNC, [65537.5, -32769, 5], [1, 32767, 5]),
        ("scaled", "int32", "float16", CEIL, [100_000, -6, 8193], [25_000, -1.5, 2048]),
        ("Truncate", "float16", "float16", NONE, [1.5, -1.5, 3], [1, -2, 3]),
    ],
)
def test_registers_that_steer_a_cast(arena, name, source, to, mode, values, results):
    arena.memory[1].view(source)[:3] = values
    span = arena.Span("count", 3)
    after = arena.run(name, to, span, source=source, mode=mode, scalar=np.float16(0.25))
    arena.check(after, to, slice(3), results)


def test_int32_to_half_needs_its_scale(arena):
    with pytest.raises(ascops.KernelError, match="call SetDeqScale"):
        arena.run(None, "float16", arena.Span("count", 3), source="int32", chip="ascend910b")
    arena.memory[1].view("int32")[:3] = 1, -2, 3  # The 950's TPipe makes the scale 1.
    after = arena.run(None, "float16", arena.Span("count", 3), source="int32")
    arena.check(after, "float16", slice(3), [1, -2, 3])

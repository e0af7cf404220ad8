import ml_dtypes
import numpy as np
import pytest

import ascops

UNSET, GIVEN, REGISTER = range(3)


def rows(arena, count, length, src_gap=0, dst_gap=0, left=0, right=0):
    return arena.Span("lanes", length, count, (src_gap, dst_gap, left, right, 0, 0))


@pytest.mark.parametrize(
    ("name", "mode", "value"),
    [("padded", GIVEN, 7), ("padded", REGISTER, 9), ("older_padded", 0, 7)],
)
@pytest.mark.parametrize(("left", "right"), [(0, 0), (0, 1), (3, 0), (8, 8)])
def test_padding(arena, name, mode, value, left, right):
    _, x, _ = arena.fill("f4")
    data, width = x[:21].reshape(3, 7)[:, :5], -(-(left + 5 + right) // 8) * 8
    expected = np.zeros((3, width)) + (value if left or right else data[:, :1])
    expected[:, left : left + 5] = data
    after = arena.run(name, "f4", rows(arena, 3, 5, 8, 1, left, right), mode=mode)
    arena.check(after, "f4", np.arange(3)[:, None] * (width + 8) + np.arange(width), expected)


def test_a_single_row_takes_no_stride(arena):
    _, x, _ = arena.fill("f4")
    arena.check(arena.run("padded", "f4", rows(arena, 1, 8, -99, -1)), "f4", slice(8), x[:8])
    with pytest.raises(ascops.KernelError, match="dstStride must be from 0 to 65535"):
        arena.run("padded", "f4", rows(arena, 2, 8, 0, -1))


def test_compact_rows(arena):
    _, x, _ = arena.fill("f4")
    span = rows(arena, 3, 5, 8, 12, 2, 2)
    after = arena.run("compact", "f4", span, mode=GIVEN)
    arena.check(after, "f4", slice(16), np.append(x[:21].reshape(3, 7)[:, :5], 7))
    arena.check(arena.run("compact_out", "f4", span), "f4", np.r_[:5, 8:13, 16:21], x[:15])
    with pytest.raises(ascops.KernelError, match="padding for which isPad is false"):
        arena.run("compact", "f4", span, mode=UNSET)
    with pytest.raises(ascops.KernelError, match="ascend910b has no PaddingMode::Compact"):
        arena.run("compact", "f4", span, chip="ascend910b")


def test_older_parameters(arena):
    _, x, _ = arena.fill("f4")
    after = arena.run("older_out", "f4", rows(arena, 2, 5, 1, 4))
    arena.check(after, "f4", np.r_[:5, 6:11], x[np.r_[:5, 16:21]])
    after = arena.run("gaps", "f4", rows(arena, 0, 0))
    arena.check(after, "f4", np.r_[:16, 32:48, 64:80], x[np.r_[:16, 24:40, 48:64]])


@pytest.mark.parametrize("dtype", ["f4", "f2", "bfloat16", "i1", "i2", "i4"])
def test_atomic_copies(arena, dtype):
    d, x, _ = arena.fill(dtype)
    for mode, combine in enumerate([np.add, np.maximum, np.minimum]):
        after = arena.run("atomic", dtype, rows(arena, 0, 0), mode=mode)
        arena.check(after, dtype, slice(64), combine(d, x)[:64])


@pytest.mark.parametrize(
    ("name", "broken", "message"),
    [
        ("depth_zero", 1, "still in its queue"),
        ("named_positions", 1, "HardEvent::V_MTE3"),
        ("older_flags", 1, "HardEvent::MTE2_V"),
        ("mutex", 1, "HardEvent::MTE2_V"),
        ("mutex", 3, "hang: mutex 0 is locked again"),
        ("mutex", 4, "still locked when the kernel ends"),
        ("mutex", 5, "mutex 1 is unlocked on V, which does not hold it"),
    ],
)
def test_ways_to_order_pipes(arena, name, broken, message):
    _, x, _ = arena.fill("f4")
    arena.check(arena.run(name, "f4", rows(arena, 0, 0)), "f4", slice(64), 2 * x[:64])
    with pytest.raises(ascops.KernelError, match=message):
        arena.run(name, "f4", rows(arena, 0, 0), mode=broken)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mutex", "ascend910b has no Mutex"),
        ("mixed_layouts", "tensors at addresses and a TPipe's buffers"),
        ("assertion", r"(?s)crash: the assertion r.lanes < 3 fails: lanes is 3\n.*calls.cpp:\d+"),
        ("Trap", "crash: the kernel calls Trap"),
    ],
)
def test_calls_that_end_the_run(arena, name, message):
    with pytest.raises(ascops.KernelError, match=message):
        arena.run(name, "f4", rows(arena, 0, 3), chip="ascend910b")


@pytest.mark.parametrize("value", [0, 1, 0x0100_0000_0000_0020, 2**64 - 8, 2**64 - 1])
def test_bit_counts(arena, value):
    text = f"{value:064b}"
    leading = 64 - len(text.lstrip(text[0]))
    expected = [*map(text.count, "01"), *map(text[::-1].find, "01"), 64 - value.bit_length()]
    after = arena.run("bits", "i8", rows(arena, 0, 0), scalar=np.uint64(value))
    arena.check(after, "i8", slice(6), [*expected, -1 if leading == 64 else leading - 1])


def test_scalar_arithmetic(arena):
    third = np.float32(-2.5) / 3
    coarse, odd = float(ml_dtypes.bfloat16(third)), -1707 / 2048
    expected = [
        -3,
        -3,
        odd,
        coarse,
        coarse,
        2.5,
        np.float16(third),
        4,
        4,
        64,
        -2.5,
        1,
        2.5**0.5,
        2,
        1,
    ]
    arena.check(
        arena.run("scalars", "f4", rows(arena, 0, 0), scalar=-2.5), "f4", slice(15), expected
    )


@pytest.mark.parametrize("dtype", ["f4", "f2", "bfloat16", "i1", "u2", "i4", "u8"])
def test_numeric_limits(arena, dtype):
    if dtype[0] in "iu":
        limits = np.iinfo(dtype)
        expected = np.array([limits.max, limits.min, limits.min], dtype)
    else:
        limits = ml_dtypes.finfo(dtype)
        expected = [limits.max, limits.min, limits.tiny, limits.smallest_subnormal]
        expected = [*map(float, expected), np.inf, -np.inf, np.nan, np.nan]
    arena.check(
        arena.run("limits", dtype, rows(arena, 0, 0)), dtype, slice(len(expected)), expected
    )


def test_printing(arena, capfd):
    arena.memory[1].view("f4")[:3] = 1, 2.5, -3
    arena.run("print", "f4", rows(arena, 0, 0))
    assert capfd.readouterr().out.splitlines() == [
        "-5000000000 -1 18446744073709551615| 1.50 2.000000|text ff 100%",
        "DumpTensor 1 on core 0: [-4, ?]",
        "DumpTensor 2 on core 0: [2.5, -3]",
    ]

import operator

import numpy as np
import pytest

import ascops

CHIPS = ["ascend910b", "ascend950"]
MODES = [operator.lt, operator.gt, operator.eq, operator.le, operator.ge, operator.ne]
EQ, NE = 2, 5


def pack(bits):
    return np.packbits(bits, bitorder="little")


def unpack(arena):
    return np.unpackbits(arena.memory[3], bitorder="little").astype(bool)


def few_values(arena, dtype):
    stretches = arena.fill(dtype)
    for each in stretches:
        each[:] = arena.random.integers(0, 4, each.size)
    return stretches


@pytest.mark.parametrize("dtype", ["f4", "f2", "i4", "i8", "u1"])
@pytest.mark.parametrize("mode", range(6))
def test_compare_by_count(arena, mode, dtype):
    _, a, b = few_values(arena, dtype)
    for name, other in ("Compare", b[:512]), ("Compares", 2), ("CompareScalar", 2):
        after = arena.run(name, dtype, arena.Span("count", 512), mode=mode, scalar=2)
        arena.check(after, "u1", slice(64), pack(MODES[mode](a[:512], other)))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("dtype", "width"), [("f4", 64), ("f2", 128)])
def test_compare_by_repeats_has_no_mask_on_the_910b(arena, spans, dtype, width, chip):
    _, a, b = few_values(arena, dtype)
    for span in spans[2:]:
        repeats = span.lanes(width)[0].max() + 1
        used = arena.Span("lanes", width, repeats, span.strides) if chip == "ascend910b" else span
        for name, other in ("Compare", b[used.places(2, dtype)]), ("Compares", 2):
            bits = np.zeros((repeats, width), bool)
            bits[used.lanes(width)] = a[used.places(1, dtype)] < other
            after = arena.run(name, dtype, span, scalar=2, chip=chip)
            arena.check(after, "u1", slice(bits.size // 8), pack(bits))


@pytest.mark.parametrize(("chip", "byte"), [("ascend910b", 0), ("ascend950", 255)])
def test_nan_differs_only_on_the_950(arena, chip, byte):
    arena.memory[1].view("f4")[:] = np.nan
    after = arena.run("Compare", "f4", arena.Span("count", 64), mode=NE, chip=chip)
    arena.check(after, "u1", slice(8), byte)


def test_the_910b_compares_int32_only_for_equality(arena):
    _, a, b = few_values(arena, "i4")
    span = arena.Span("count", 64)
    after = arena.run("Compare", "i4", span, mode=EQ, chip="ascend910b")
    arena.check(after, "u1", slice(8), pack(a[:64] == b[:64]))
    with pytest.raises(ascops.KernelError, match="ascend910b has no comparison of int32_t but"):
        arena.run("Compare", "i4", span, mode=NE, chip="ascend910b")


def test_the_remainder_of_a_count_is_not_compared(arena):
    with pytest.raises(ascops.KernelError, match=r"(?s)undefined-value.*last whole 256 bytes"):
        arena.run("Compare", "f4", arena.Span("count", 100), chip="ascend910b")


def test_the_950_compares_it_with_a_warning(arena):
    _, a, b = few_values(arena, "f4")
    with pytest.warns(ascops.KernelWarning, match="no multiple of 256 bytes"):
        after = arena.run("Compare", "f4", arena.Span("count", 100), mode=EQ)
    arena.check(after, "u1", slice(13), pack(a[:100] == b[:100]))


@pytest.mark.parametrize("dtype", ["f4", "f2", "i8", "u1"])
@pytest.mark.parametrize("mode", range(3))
def test_select(arena, spans, mode, dtype):
    _, a, b = arena.fill(dtype)
    width = 256 // a.itemsize
    for span in spans if dtype[0] == "f" else spans[:2]:
        repeat, lane = span.lanes(width)
        bits = unpack(arena)[lane + repeat * width * (mode != 0)]
        other = 3 if mode == 1 else b[span.places(2, dtype)]
        after = arena.run("Select", dtype, span, mode=mode, scalar=3)
        arena.check(
            after, dtype, span.places(0, dtype), np.where(bits, a[span.places(1, dtype)], other)
        )


def test_compare_register(arena):
    _, a, b = arena.fill("f2")
    after = arena.run("through_the_register", "f2", arena.Span("lanes", 128))
    arena.memory[3, :16] = pack(a[:128] < b[:128])
    arena.check(after, "f2", slice(128), np.minimum(a, b)[:128])
    after = arena.run("scalar_in_the_register", "f2", arena.Span("lanes", 0, 2))
    arena.check(after, "f2", slice(256), np.where(unpack(arena)[:256], a[:256], b[0]))


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_gather_and_scatter(arena, spans, dtype):
    _, a, _ = arena.fill(dtype)
    width, indices = 256 // a.itemsize, arena.random.permutation(2000)
    arena.memory[3].view("u4")[:2000] = indices * a.itemsize
    for span in spans[:5]:
        repeat, lane = span.lanes(width)
        chosen = indices[repeat * width + lane] + 32 // a.itemsize
        walked = repeat * span.strides[1] * 32 // a.itemsize + lane
        arena.check(arena.run("Gather", dtype, span, mode=32), dtype, walked, a[chosen])
        arena.check(arena.run("Scatter", dtype, span, mode=32), dtype, chosen, a[walked])


@pytest.mark.parametrize(
    ("name", "offsets", "chip", "message"),
    [
        ("Gather", [0, 3], "ascend950", "misaligned: Gather needs offsets that are multiples of 4"),
        ("Gather", [0, 1 << 31], "ascend950", "out-of-tensor"),
        ("Scatter", [0, 1 << 20], "ascend950", "out-of-tensor"),
        ("Scatter", [8, 8], "ascend950", "offset 8 twice"),
        ("Scatter", [0, 4], "ascend910b", "ascend910b has no Scatter"),
    ],
)
def test_faulty_offsets(arena, name, offsets, chip, message):
    arena.memory[3].view("u4")[:2] = offsets
    with pytest.raises(ascops.KernelError, match=message):
        arena.run(name, "f4", arena.Span("count", 2), chip=chip)


@pytest.mark.parametrize("strides", [(1, 8), (2, 17)])
def test_calls_that_fill_blocks(arena, strides):
    _, a, _ = arena.fill("f4")
    span, blocks = arena.Span("lanes", 64, 3, strides * 3), arena.random.integers(0, 256, 24)
    arena.memory[3].view("u4")[:24] = 32 * blocks
    arena.check(arena.run("Brcb", "f4", span), "f4", span.places(0, "f4"), a[:24].repeat(8))
    after = arena.run("Gatherb", "f4", span)
    arena.check(after, "f4", span.places(0, "f4"), a.reshape(-1, 8)[blocks].ravel())


def test_transpose(arena):
    _, a, _ = arena.fill("f2")
    after = arena.run("Transpose", "f2", arena.Span("count", 0))
    arena.check(after, "f2", slice(256), a[:256].reshape(16, 16).T.ravel())


@pytest.mark.parametrize("count", [0, 70])
@pytest.mark.parametrize("pattern", range(8))
def test_gather_mask(arena, pattern, count):
    _, a, _ = arena.fill("f4")
    repeat, lane = np.divmod(np.arange(3 * (count or 64)), count or 64)
    fixed = [lane % 2 == 0, lane % 2 == 1, *(lane % 4 == i for i in range(4)), lane >= 0]
    kept = a[repeat * 160 + lane // 8 * 16 + lane % 8][
        [unpack(arena)[repeat * 256 + lane], *fixed][pattern]
    ]
    span = arena.Span("lanes", count, 3, (1, 8, 2, 20, 1, 1))
    after = arena.run("GatherMask", "f4", span, mode=pattern)
    arena.memory[2].view("u8")[0] = kept.size
    arena.check(after, "f4", slice(kept.size), kept)

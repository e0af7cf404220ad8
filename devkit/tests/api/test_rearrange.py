import numpy as np
import pytest

import ascops
from ascops_devkit.trace import trace

CHIPS = ["ascend910b", "ascend950"]
SQUARE, CHANNELS_LAST, CHANNELS_FIRST = 10, 11, 12


def call(arena, *strides, repeats=1, offset=0):
    return arena.Span("lanes", offset, repeats, (*strides, *[0] * (6 - len(strides))))


def items(scores, indices):
    """As words of 8 bytes."""
    return scores.view(f"u{scores.itemsize}").astype("u8") | indices.astype("u8") << np.uint64(32)


def falling(scores):
    return np.argsort(-scores, kind="stable")


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_sort32(arena, dtype, chip):
    _, x, _ = arena.fill(dtype)
    x[:] = np.round(x)
    x[:4] = np.inf, -np.inf, 0, -0.0
    unsorted = items(x[:96], arena.memory[2].view("u4")[:96]).reshape(3, 32)
    expected = np.take_along_axis(unsorted, falling(x[:96].reshape(3, 32)), 1)
    after = arena.run("Sort32", dtype, call(arena, repeats=3), chip=chip)
    arena.check(after, "u8", slice(96), expected.ravel())


def test_sort32_puts_a_nan_beyond_the_infinity_of_its_sign(arena):
    x = arena.memory[1].view("f4")
    x[:32] = np.arange(32)
    x[:4] = np.copysign(np.nan, -1), -np.inf, np.inf, np.nan
    arena.memory[2].view("u4")[:32] = np.arange(32)
    after = arena.run("Sort32", "f4", call(arena, repeats=1), chip="ascend950")
    assert after[0].view("u4")[1:64:2].tolist() == [3, 2, *range(31, 3, -1), 1, 0]


def sorted_lists(arena, dtype, count, step):
    scores = -np.sort(arena.random.integers(-9, 9, (count, step))).astype(dtype)
    words = items(scores, np.arange(scores.size).reshape(scores.shape))
    arena.memory[1].view("u8")[: words.size] = words.ravel()
    return scores, words


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize(
    ("lengths", "valid"), [((5, 9, 1, 7), 15), ((9, 0, 4, 9), 7), ((3, 8, 9, 9), 3)]
)
def test_merging(arena, dtype, lengths, valid):
    scores, words = sorted_lists(arena, dtype, 4, 9)
    used = np.arange(9) < np.array(lengths)[:, None] * (valid >> np.arange(4) & 1)[:, None]
    order = falling(scores[used])
    merged, lists = words[used][order], np.nonzero(used)[0][order]
    span = call(arena, *lengths, valid, 9)
    arena.check(arena.run("MrgSort", dtype, span), "u8", slice(merged.size), merged)

    end = 1 + min(np.flatnonzero(lists == each)[-1] for each in set(lists))
    stopped = [arena.run(name, dtype, span, mode=1) for name in ("MrgSort", "library_merge")]
    arena.memory[3].view("u2")[:4] = np.bincount(lists[:end], minlength=4)
    for after in stopped:
        arena.check(after, "u8", slice(end), merged[:end])


def test_merging_in_repeats(arena):
    scores, words = sorted_lists(arena, "f4", 12, 8)
    expected = np.take_along_axis(words.reshape(3, 32), falling(scores.reshape(3, 32)), 1)
    after = arena.run("MrgSort", "f4", call(arena, 8, 8, 8, 8, 15, 8, repeats=3))
    arena.check(after, "u8", slice(96), expected.ravel())


@pytest.mark.parametrize("name", ["tensors", "addresses", "tables"])
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_transposed_blocks(arena, name, dtype):
    _, x, _ = arena.fill(dtype)
    block = 32 // x.itemsize
    expected = x[: 16 * 3 * block].reshape(16, -1).T.ravel()
    after = arena.run(name, dtype, call(arena, 1, 16, 3, 1, repeats=3), chip="ascend910b")
    arena.check(after, dtype, slice(expected.size), expected)
    after = arena.run(name, dtype, call(arena, 1, 16, 3, 1, repeats=1))
    second = slice(16 * block, 32 * block)
    arena.check(after, dtype, second, expected[second])


@pytest.mark.parametrize("halves", range(4))
def test_transposed_halves_of_blocks(arena, halves):
    source = arena.memory[1, :512].reshape(16, 2, 16)[:, halves // 2]
    after = arena.run("tensors", "u1", call(arena, 1, 0, 1, 0), mode=halves)
    arena.check(after, "u1", np.arange(512).reshape(16, 2, 16)[:, halves % 2], source.T)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4"])
def test_transposed_images(arena, dtype):
    x = arena.fill(dtype)[1][: 2 * 3 * 32]
    for mode, shape in [(CHANNELS_LAST, (2, 3, 32)), (CHANNELS_FIRST, (2, 32, 3))]:
        after = arena.run("images", dtype, call(arena, 2, 3, 4, 8, 7 * 1024), mode=mode)
        arena.check(after, dtype, slice(x.size), x.reshape(shape).swapaxes(1, 2).ravel())


def test_a_square_needs_no_temporary_space(arena):
    x = arena.fill("f2")[1][:256]
    after = arena.run("images", "f2", call(arena, 0, 0, 16, 16), mode=SQUARE)
    arena.check(after, "f2", slice(256), x.reshape(16, 16).T.ravel())


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_interleaving(arena, dtype):
    _, a, b = (each[:70] for each in arena.fill(dtype))
    span, both = call(arena, 70, 96), np.r_[:70, 96:166]
    arena.check(arena.run("Interleave", dtype, span), dtype, both, np.c_[a, b].ravel())
    apart = np.r_[a, b].reshape(-1, 2).T.ravel()
    arena.check(arena.run("DeInterleave", dtype, span), dtype, both, apart)
    arena.check(arena.run("split", dtype, span), dtype, np.r_[:35, 96:131], np.r_[a[::2], a[1::2]])


@pytest.mark.parametrize(
    ("name", "strides", "mode"),
    [
        ("Sort32", (), 0),
        ("MrgSort", (8, 8, 8, 8, 15, 8), 0),
        ("addresses", (1, 0, 1, 0), 0),
        ("images", (1, 3, 4, 8, 8192), CHANNELS_LAST),
        ("Interleave", (8, 8), 0),
    ],
)
def test_each_is_work_on_v_in_a_timeline(arena, name, strides, mode):
    def busy(name):
        arguments = arena.arguments(name, "f4", call(arena, *strides), mode=mode)
        return trace(arena.kernel, arena.memory.copy(), arguments).launches[0].busy["V"]

    sorted_lists(arena, "f4", 4, 8)
    assert busy(name) > busy(None) == 0


@pytest.mark.parametrize(
    ("name", "strides", "options", "message"),
    [
        ("Sort32", (), {"repeats": 256}, "repeatTime must be from 0 to 255"),
        ("Sort32", (), {"offset": 8}, "misaligned"),
        ("Sort32", (), {"offset": 32768 - 224}, "out-of-tensor"),
        ("Sort32", (), {"offset": 8192, "repeats": 2}, "read as a source by a later repeat"),
        ("blank_score", (), {}, "undefined-"),
        ("MrgSort", (8, 8, 8, 8, 1, 8), {}, "validBit must be 3, 7 or 15"),
        ("MrgSort", (4096, 8, 8, 8, 3, 8), {}, "length must be from 0 to 4095"),
        ("MrgSort", (9, 8, 8, 8, 3, 8), {}, "list 1 is not sorted: item 8"),
        ("MrgSort", (8, 8, 8, 8, 7, 8), {"repeats": 2}, "repeats only over four adjoining"),
        ("MrgSort", (8, 8, 8, 8, 3, 8), {"offset": 8192 - 32}, "overlaps a list"),
        ("MrgSort", (8, 8, 8, 8, 3, 8), {"mode": 2}, "follows no MrgSort that could stop"),
        ("addresses", (1, 0, 1, 0), {"offset": 16}, "misaligned"),
        ("addresses", (1, 16, 1, 400), {"repeats": 3}, "out-of-tensor"),
        ("tables", (1, 0, 1, 0), {"mode": 4}, "lies in no UB buffer"),
        ("images", (1, 3, 4, 8, 4 * 512), {"mode": CHANNELS_LAST}, "out-of-tensor"),
        ("images", (1, 3, 3, 3, 8192), {"mode": CHANNELS_LAST}, "whole 32-byte blocks"),
        ("images", (1, 3, 4, 8, 8192), {"mode": CHANNELS_LAST, "offset": 8192}, "overlaps its"),
        ("Interleave", (7, 8), {}, "count must be even"),
        ("Interleave", (16, 8), {}, "destinations overlap"),
        ("split", (16, 16), {"offset": 8192}, "overlaps a source"),
        ("Interleave", (8, 8), {"chip": "ascend910b"}, "ascend910b has no Interleave"),
    ],
)
def test_faulty_twins(arena, name, strides, options, message):
    sorted_lists(arena, "f4", 8, 8)
    options = dict(options)
    span = call(arena, *strides, repeats=options.pop("repeats", 1), offset=options.pop("offset", 0))
    with pytest.raises(ascops.KernelError, match=message):
        arena.run(name, "f4", span, **options)

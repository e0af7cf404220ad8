import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ascops
from ascops_devkit.trace import trace

CONSTANT, NEAREST, ONE_EACH_SIDE, UNORDERED = range(4)


def give(arena, *numbers):
    numbers = np.ravel(numbers)
    arena.memory[3].view("i8")[: numbers.size] = numbers


def offsets(sizes, strides):
    """Of each element, with the innermost dimension given first."""
    return np.tensordot(strides[::-1], np.indices(sizes[::-1]), 1)


def copy(arena, dimensions, dtype="f4", offset=0, **options):
    """Each dimension is a size, the source's stride, the destination's, and two paddings."""
    give(arena, *dimensions)
    name = "two" if len(dimensions) == 2 else "five"
    return arena.run(name, dtype, arena.Span("count", offset), **options)


@pytest.mark.parametrize("dtype", ["i1", "f2", "f4", "i8"])
@pytest.mark.parametrize(
    "dimensions",
    [
        [(5, 1, 1, 0, 0), (3, 9, 8, 0, 0)],
        [(7, 1, 3, 0, 0), (3, 7, 1, 0, 0)],
        [(6, 0, 1, 0, 0), (4, 2, 6, 0, 0)],
        [(6, 3, 2, 0, 0), (1, 2**50, 0, 0, 0)],
        [(3, 1, 1, 2, 1), (2, 4, 7, 1, 2)],
        [(0, 1, 1, 0, 0), (2, 4, 7, 0, 0)],
    ],
    ids=["slice", "transpose", "broadcast", "idle", "pad", "empty"],
)
def test_two_dimensions(arena, dtype, dimensions):
    _, x, _ = arena.fill(dtype)
    sizes, src, dst, left, right = np.transpose(dimensions)
    value = 0 if dtype == "i8" else 5
    padding = np.transpose([left, right])[::-1]
    expected = np.pad(x[offsets(sizes, src)], padding, constant_values=value)
    after = copy(arena, dimensions, dtype, scalar=value)
    arena.check(after, dtype, offsets(sizes + left + right, dst), expected)


def test_five_dimensions_and_the_ways_to_pad(arena):
    _, x, _ = arena.fill("f4")
    sizes, src, left, right = (3, 2, 1, 2, 2), (2, 30, 0, 1, 100), (1, 0, 2, 0, 0), (0, 1, 0, 0, 1)
    data = x[offsets(sizes, src)]
    for mode, expected in [
        (NEAREST, np.pad(data, np.transpose([left, right])[::-1], "edge")),
        (ONE_EACH_SIDE, np.pad(data, 1, constant_values=5)),
    ]:
        dst = np.array(expected.strides[::-1]) // 4
        after = copy(arena, np.transpose([sizes, src, dst, left, right]), mode=mode, scalar=5)
        arena.check(after, "f4", slice(expected.size), expected.ravel())


@pytest.mark.parametrize(
    ("outer", "options", "message"),
    [
        ((3, 8, 7, 0, 0), {}, "overlap: the dimensions"),
        ((3, 8, 0, 0, 0), {}, "overlap: the dimensions"),
        ((3, 4000, 8, 0, 0), {}, "out-of-buffer"),
        ((3, 8, 5000, 0, 0), {}, "out-of-tensor"),
        ((3, -8, 8, 0, 0), {}, "loopSrcStride must be from 0"),
        ((2**20, 0, 8, 0, 0), {}, "loopSize must be from 0"),
        ((3, 8, 8, 0, 0), {"offset": 1}, "misaligned"),
        ((3, 8, 8, 1, 0), {"dtype": "i8", "scalar": 1}, "only with a constant 0"),
        ((3, 8, 8, 0, 0), {"mode": UNORDERED}, "HardEvent::MTE2_V"),
        ((3, 8, 8, 0, 0), {"chip": "ascend910b"}, "ascend910b has no DataCopy of several"),
    ],
)
def test_faulty_dimensions(arena, outer, options, message):
    with pytest.raises(ascops.KernelError, match=message):
        copy(arena, [(8, 1, 1, 0, 0), outer], **options)


def test_the_cache_of_such_copies(arena):
    _, x, _ = arena.fill("f4")
    arena.check(arena.run("reread", "f4", arena.Span("count", 0)), "f4", slice(8), x[:8])
    with pytest.raises(ascops.KernelError, match=r"(?s)stale-cache.*call NdDmaDci"):
        arena.run("reread", "f4", arena.Span("count", 0), mode=1)


def test_loop_mode(arena):
    _, x, _ = arena.fill("f4")
    span = arena.Span("lanes", 5, 2, (4, 0, 0, 0, 0, 0))
    data = as_strided(x, (3, 2, 2, 5), (400, 52, 24, 4))
    give(arena, 2, 3, 52, 64, 400, 160)
    filled = np.concatenate([data, data[..., [0, 0, 0]]], -1)
    after = arena.run("looped_in", "f4", span)
    arena.check(after, "f4", offsets((8, 2, 2, 3), (1, 8, 16, 40)), filled)
    packed = np.concatenate([data.reshape(3, 2, 10), np.full((3, 2, 6), 7)], -1)
    after = arena.run("looped_in", "f4", span, mode=1)
    arena.check(after, "f4", offsets((16, 2, 3), (1, 16, 40)), packed)

    # The inner loop's rows lie between each other's.
    give(arena, 2, 3, 64, 20, 128, 100)
    after = arena.run("looped_out", "f4", arena.Span("lanes", 5, 2, (0, 20, 0, 0, 0, 0)))
    source = offsets((5, 2, 2, 3), (1, 8, 16, 32))
    arena.check(after, "f4", offsets((5, 2, 2, 3), (1, 10, 5, 25)), x[source])


def test_faulty_loop_mode(arena):
    span = arena.Span("lanes", 8, 2, (0,) * 6)
    for name, loops, message in [
        ("looped_in", (2, 1, 64, 32, 0, 0), "overlap: two laps"),
        ("looped_out", (2, 2, 64, 64, 128, 100), "overlap: two laps"),
        ("looped_in", (2, 1, 64, 72, 0, 0), "misaligned: loop1DstStride"),
        ("looped_out", (1, 2, 0, 0, 72, 64), "misaligned: loop2SrcStride"),
        ("looped_in", (2, 1, 64, 32768, 0, 0), "out-of-tensor"),
        ("looped_out", (2, 1, 64, 32768, 0, 0), "out-of-buffer"),
    ]:
        give(arena, *loops)
        with pytest.raises(ascops.KernelError, match=message):
            arena.run(name, "f4", span)
    give(arena, 1, 1, 0, 0, 0, 0)
    with pytest.raises(ascops.KernelError, match="ascend910b has no loop mode"):
        arena.run("looped_in", "f4", span, chip="ascend910b")
    with pytest.warns(ascops.KernelWarning, match="call ResetLoopModePara"):
        arena.run("looped_in", "f4", span, mode=2)


def test_a_timeline_counts_their_bytes(arena):
    def bytes_read(name, span):
        arguments = arena.arguments(name, "f4", span)
        return trace(arena.kernel, arena.memory.copy(), arguments).launches[0].bytes_read

    give(arena, (7, 1, 3, 0, 0), (3, 7, 1, 0, 0))
    assert bytes_read("two", arena.Span("count", 0)) == arena.memory.size + 21 * 4
    give(arena, 2, 3, 52, 64, 400, 160)
    assert bytes_read("looped_in", arena.Span("lanes", 5, 2, (0,) * 6)) == arena.memory.size + 240

import numpy as np
import pytest

import ascops

SCALAR_MODE, TENSOR_MODE = 1, 2


@pytest.mark.parametrize(
    ("name", "to", "source", "formula"),
    [
        ("AddReluCast", "i1", "f2", lambda a, b: np.maximum(a + b, 0)),
        ("AddReluCast", "f2", "f4", lambda a, b: np.maximum(a + b, 0)),
        ("SubReluCast", "i1", "i2", lambda a, b: np.maximum(a - b, 0)),
        ("MulCast", "u1", "f2", lambda a, b: a * b),
        ("MulCast", "f4", "i8", lambda a, b: a * b),
    ],
)
def test_fused_casts(arena, name, to, source, formula):
    _, a, b = arena.fill(source)
    a[:], b[:] = arena.random.normal(0, 60, a.size), arena.random.normal(0, 30, b.size)
    exact = formula(a.astype("f8"), b.astype("f8"))
    if to[0] in "iu":
        exact = np.clip(np.rint(exact), np.iinfo(to).min, np.iinfo(to).max)
    chip = "ascend950" if source == "i8" else "ascend910b"
    spans = [arena.Span("count", 601), arena.Span("lanes", 37, 3, (1, 4, 1, 8, 1, 8))]
    for span in spans[: 1 if source == "i8" else 2]:
        after = arena.run(name, to, span, source=source, chip=chip)
        places = span.places(0, to, 256 // a.itemsize)
        arena.check(after, to, places, exact[span.places(1, source)])


def test_mulscast_rounds_ties_away_and_expsub_widens(arena):
    _, x, _ = arena.fill("f4")
    x[:2] = 1024.5, -1024.5
    after = arena.run("MulsCast", "f4", arena.Span("count", 2), scalar=2)
    arena.check(after, "f2", slice(2), [2050, -2050])
    _, a, b = arena.fill("f2")
    after = arena.run("ExpSub", "f4", arena.Span("count", 99))
    arena.check(after, "f4", slice(99), np.exp(a.astype("f4") - b)[:99], ulps=2)


def test_shifts_by_a_tensor(arena):
    _, x, places = (each[:99] for each in arena.fill("i2"))
    places[:] = np.arange(99) % 20
    span = arena.Span("count", 99)
    arena.check(arena.run("ShiftLeft", "u2", span), "u2", slice(99), x.astype("i8") << places)
    arena.check(arena.run("ShiftRight", "i2", span), "i2", slice(99), x.astype("i8") >> places)
    with pytest.raises(ascops.KernelError, match="ascend910b has no ShiftLeft by a tensor"):
        arena.run("ShiftLeft", "u2", span, chip="ascend910b")
    places[98] = -1
    with pytest.raises(ascops.KernelError, match="a shift must be from 0"):
        arena.run("ShiftRight", "i2", span)


def test_select_with_the_scalar_first(arena):
    _, a, b = arena.fill("f4")
    bits, span = np.unpackbits(arena.memory[3, :8], bitorder="little"), arena.Span("count", 64)
    for name, first in [("scalar_first", 7), ("element_first", a[0])]:
        after = arena.run(name, "f4", span, mode=SCALAR_MODE)
        arena.check(after, "f4", slice(64), np.where(bits, first, b[:64]))
    with pytest.raises(ascops.KernelError, match="a mode that takes two tensors"):
        arena.run("scalar_first", "f4", span, mode=TENSOR_MODE)
    with pytest.raises(ascops.KernelError, match="has no Select whose scalar comes first"):
        arena.run("scalar_first", "f4", span, mode=SCALAR_MODE, chip="ascend910b")


def test_comparison_operators(arena):
    _, a, b = (each[:256] for each in arena.fill("f4"))
    b[::3] = a[::3]
    expected = np.packbits([a < b, a > b, a == b, a <= b, a >= b, a != b], bitorder="little")
    arena.check(arena.run("operators", "f4", arena.Span("count", 0)), "u1", slice(192), expected)


def test_the_count_that_gathermask_kept(arena):
    span = arena.Span("count", 37)
    assert arena.run("kept", "f4", span)[0].view("f4")[:3].tolist() == [10, 2.5, 3]
    with pytest.raises(ascops.KernelError, match="GetRsvdCnt follows no GatherMask"):
        arena.run("kept", "f4", span, mode=1)

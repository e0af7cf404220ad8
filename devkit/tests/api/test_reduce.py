import functools

import numpy as np
import pytest

CHIPS = ["ascend910b", "ascend950"]
VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX = range(4)


def tree(rows):
    """Sums the last axis, neighbours first, rounding at each step."""
    while rows.shape[-1] > 1:
        rows = np.concatenate([rows, np.zeros_like(rows[..., : rows.shape[-1] % 2])], -1)
        rows = rows[..., ::2] + rows[..., 1::2]
    return rows[..., 0]


def grid(span, source, kind):
    """A row for each repeat, with the identity in lanes that take no part; and those that do."""
    width = 256 // source.itemsize
    lanes = span.lanes(width)
    rows = np.full(
        (lanes[0].max() + 1, width), {"Sum": 0, "Max": -np.inf, "Min": np.inf}[kind], source.dtype
    )
    active = np.zeros(rows.shape, bool)
    rows[lanes], active[lanes] = source[span.places(1, source.dtype)], True
    return rows, active


def reduced(rows, kind):
    return {"Sum": tree, "Max": lambda x: x.max(-1), "Min": lambda x: x.min(-1)}[kind](rows)


def first(rows, kind):
    return rows.argmax(-1) if kind == "Max" else rows.argmin(-1)


def with_ties(arena, dtype):
    (source,) = arena.fill(dtype, [1])
    source[:] = np.round(source)
    return source


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_sum_in_each_chips_order(arena, spans, dtype, chip):
    (source,) = arena.fill(dtype, [1])
    packed = [arena.Span(s.form, s.mask, s.repeats, (1, 8, 1, s.strides[3], 1, 8)) for s in spans]
    for span in [*packed[:5], arena.Span("count", 250), arena.Span("count", 2000)]:
        rows, _ = grid(span, source, "Sum")
        total = tree(tree(rows))
        if span.form == "count" and chip == "ascend910b":
            total = functools.reduce(np.add, tree(rows))
        elif span.form == "count" and len(rows) <= 4:
            total = tree(functools.reduce(np.add, rows))
        arena.check(arena.run("ReduceSum", dtype, span, chip=chip), dtype, [0], [total])


@pytest.mark.parametrize("kind", ["Max", "Min"])
@pytest.mark.parametrize("dtype", ["f4", "f2", "i4"])
def test_extreme_and_its_first_index(arena, spans, dtype, kind):
    source = with_ties(arena, dtype)
    for each in spans[:5]:
        span = arena.Span(each.form, each.mask, each.repeats, (1, 8, 1, 9, 1, 8))
        places, bits = span.places(1, dtype), f"u{source.itemsize}"
        index = places[first(source[places], kind)]
        after = arena.run(f"Reduce{kind}", dtype, span, mode=VALUE_INDEX)
        arena.check(after, bits, [0, 1], [source.view(bits)[index], index])
        after = arena.run(f"Reduce{kind}", dtype, span, mode=ONLY_VALUE)
        arena.check(after, dtype, [0], [source[index]])


@pytest.mark.parametrize("name", ["ReduceMax", "ReduceMin"])
def test_nan_is_the_extreme(arena, name):
    arena.fill("f4", [1])[0][77] = np.nan
    after = arena.run(name, "f4", arena.Span("count", 300), mode=ONLY_VALUE, chip="ascend910b")
    arena.check(after, "f4", [0], [np.nan])


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_sum_of_each_repeat(arena, spans, dtype):
    (source,) = arena.fill(dtype, [1])
    for span in spans[2:]:
        sums = tree(grid(span, source, "Sum")[0])
        older = ["RepeatReduceSum"] * (span.form == "lanes")
        for name in ["WholeReduceSum", "ReduceRepeat_SUM", *older]:
            arena.check(
                arena.run(name, dtype, span), dtype, np.arange(len(sums)) * span.strides[1], sums
            )


@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("kind", ["Max", "Min"])
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_extreme_of_each_repeat(arena, spans, dtype, kind, order):
    source = with_ties(arena, dtype)
    bits = "u4" if order == ONLY_INDEX else f"u{source.itemsize}"
    for span in spans[2:]:
        rows, _ = grid(span, source, kind)
        index = first(rows, kind)
        value = rows[np.arange(len(rows)), index].view(f"u{source.itemsize}")
        results = np.stack([(value, index), (index, value), (value,), (index,)][order], 1)
        size = results.shape[1]
        places = np.arange(len(rows))[:, None] * span.strides[1] * size + np.arange(size)
        for name in f"WholeReduce{kind}", f"ReduceRepeat_{kind.upper()}":
            arena.check(arena.run(name, dtype, span, mode=order), bits, places, results)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize(
    ("older", "newer"),
    [(f"BlockReduce{kind}", f"ReduceDataBlock_{kind.upper()}") for kind in ("Sum", "Max", "Min")]
    + [("PairReduceSum", "ReducePairElem_SUM")],
)
def test_blocks_and_pairs(arena, spans, older, newer, dtype, chip):
    """A group with no lane is left alone on the 910B, and gets the identity on the 950."""
    (source,) = arena.fill(dtype, [1])
    for span in spans[2:]:
        rows, active = grid(span, source, older[-3:])
        shape = (len(rows), -1, 2) if "Pair" in older else (len(rows), 8, -1)
        results, written = reduced(rows.reshape(shape), older[-3:]), active.reshape(shape).any(-1)
        written |= chip == "ascend950" and "counter" not in span.form
        repeat, group = np.nonzero(written)
        places = repeat * span.strides[1] * results.shape[1] + group
        for name in older, newer:
            arena.check(arena.run(name, dtype, span, chip=chip), dtype, places, results[written])


def test_sum_of_int16_is_int32(arena):
    after = arena.run("widening", "i2", arena.Span("count", 0))
    arena.check(after, "i4", [0], [arena.memory[1].view("i2")[:128].sum()])


def test_register_of_the_last_sum(arena):
    source = with_ties(arena, "f4")
    after = arena.run("GetAccVal", "f4", arena.Span("count", 200), chip="ascend910b")
    arena.check(after, "f4", [0, 1], source[:200].sum())

"""A replayed plan is the one that Python would make. These plans launch nothing: an output's shape
shows what the rule worked out.
"""

import functools
import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ascops
from ascops import ArgumentError, Input, Operator, Output, Plan, ShapeError
from ascops.front import surely_within
from ascops.tiling import ceil_div, greater, largest_fit, lesser


def sized(rule, *inputs):
    """An operator whose output has `rule`'s result in its shape, and no elements."""

    class Sized(Operator):
        outputs = (Output("y"),)
        planned = 0

        def infer_shape(self, *shapes):
            return ((0, rule(*shapes)),)

        def infer_dtype(self, *_):
            return ("float32",)

        def tiling(self, *_):
            self.planned += 1
            return Plan("only")

    Sized.inputs = inputs or (Input("x", ("int8",)),)
    return Sized()


def pairs(count=300, most=900):
    source = random.Random(0)
    return [(source.randint(2, most), source.randint(2, most)) for _ in range(count)]


@functools.cache
def remembered(size):
    return size


FREE = [
    lambda a, b: a * b + 3 * a - b + 900,
    lambda a, b: (a - b) // 7 + (b - a) % a + (a - b) % -5 + a // (-b) + 2000,
    lambda a, b: sum(divmod(a, b)) + sum(divmod(1000, a)) + abs(a - b),
    lambda a, b: (a << b % 20) + ((a - b) >> 2) + (1 << (a - b).bit_length()) + (b >> a) + 300,
    lambda a, b: lesser(a, b, 500) + greater(a, 2 * b) + ceil_div(a, b),
    lambda a, b: ceil_div(a - b, 7) + ceil_div(b - a, -a) + ceil_div(900, b) + 2000,
    lambda a, b: a if a < b else 2 * b if a >= 2 * b else 7 if a % 2 else min(b, 100),
    lambda a, b: a if isinstance(a, int) and a < 1 << 70 and a != "a" else 0,
    lambda a, b: largest_fit(10_000, lambda n: 1000 * n, a),
]
PINNING = [
    lambda a, b: len(range(a % 7)) + len([0] * (b % 3)),
    lambda a, b: math.gcd(a, b) + int(a**0.5) + (a & b) + (a | 1) + round(a / b),
    lambda a, b: len(f"{a}{(b,)}") + {0: 5}.get(a % 3, 1),
    lambda a, b: remembered(a % 5) + b,
    lambda a, b: int(np.prod((a, b))) + int(np.int32(3) * a),
    lambda a, b: int(np.maximum(a, b)),
    lambda a, b: a if type(a) is int else b,
    lambda a, b: a if a / b < 1.5 else b,
    lambda a, b: (a << 55) * b % 1000,
    lambda a, b: a.bit_count(),
]


@pytest.mark.parametrize("rule", FREE + PINNING)
def test_a_replay_gives_what_python_does(rule):
    operator = sized(lambda x: rule(*x))
    for shape in pairs():
        assert operator(np.empty(shape, np.int8))[0].shape == (0, rule(*shape))
    if rule in FREE:
        assert operator.planned < 40


def test_what_has_always_held_of_the_sizes_may_stop_holding():
    operator = sized(lambda x: x[0] + 1000 * x[1] + 1_000_000 * x[2])
    for shape in [(n, n, 3) for n in range(1, 9)] + [(9, 8, 3), (2, 2, 4), (0, 5, 6), (5, 6, 7)]:
        size = operator(np.empty(shape, np.int8))[0].shape[1]
        assert size == shape[0] + 1000 * shape[1] + 1_000_000 * shape[2]


def test_bad_sizes_still_get_their_errors():
    def rule(x):
        if x[0] > x[1]:
            raise ShapeError(f"x must be wide: it is {x}")
        _ = 1 // (x[0] - 50)
        return x[0] << x[1] // 100 * 9

    operator = sized(rule)
    for size in range(2, 20):
        x = np.empty((size, 60 + size), np.int8)
        operator(x), operator(x, out=np.empty((0, size), np.float32))
    with pytest.raises(ShapeError, match=r"\[Sized\] x must be wide: it is \(9, 8\)"):
        operator(np.empty((9, 8), np.int8))
    with pytest.raises(ZeroDivisionError):
        operator(np.empty((50, 60), np.int8))
    with pytest.raises(ShapeError, match=r"at most 2\^40 elements"):
        operator(np.empty((20, 799), np.int8))
    with pytest.raises(ShapeError, match=r"must have shape \(0, 21\)"):
        operator(np.empty((21, 70), np.int8), out=np.empty((0, 22), np.float32))


def test_a_replay_allocates_no_more_than_there_is():
    class Square(Operator):
        inputs, outputs = (Input("x", ("int8",)),), (Output("y"),)

        def infer_shape(self, x):
            return (x * 2,)

        def infer_dtype(self, x):
            return ("complex128",)

        def tiling(self, x):
            return Plan("only")

    square = Square()
    for size in range(2, 9):
        assert square(np.empty(size, np.int8))[0].shape == (size, size)
    with pytest.raises(ArgumentError, match="must fit in memory: that takes"):
        square(np.empty(1 << 20, np.int8))


@pytest.mark.parametrize("form", [list, np.array, functools.partial(np.array, dtype=np.int32)])
def test_values_are_sizes_too(form):
    declared = Input("lengths", ("int64", "int32"), value_dependent=True)
    summed = sized(lambda x: x.summary.total + x.summary.most - 3 * x.summary.least + 99, declared)
    each = sized(lambda x: x.values[-1] + 2 * x.values[0], declared)
    source = random.Random(0)
    for _ in range(200):
        values = [source.randint(0, 30) for _ in range(source.randint(1, 12))]
        assert summed(form(values))[0].shape[1] == sum(values) + max(values) - 3 * min(values) + 99
        assert each(form(values))[0].shape[1] == values[-1] + 2 * values[0]
    assert summed.planned < 10


def test_threads_share_the_recordings():
    operator = sized(lambda x: x[0] * 1000 + x[1] if x[0] % 4 else x[1])

    def wrong(shape):
        size = operator(np.empty(shape, np.int8))[0].shape[1]
        return size != (shape[0] * 1000 + shape[1] if shape[0] % 4 else shape[1])

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(wrong, pairs(2000)))


def test_recordings_are_bounded():
    operator = sized(lambda x: len(range(x[0])))
    for size in range(1, 300):
        operator(np.empty(size, np.int8))
    assert [len(family.calls) for family in operator._families.values()] == [96]
    for size in range(100):
        with ascops.using(ascops.CpuBackend()):
            operator(np.empty(size, np.int8))
    assert len(operator._families) <= 64


@pytest.mark.parametrize("dtype", ["i4", "i8", "f4", "f8"])
def test_surely_within_is_never_wrongly_sure(dtype):
    values = np.array([0, 3, -100, 9], dtype)
    assert surely_within(values, 0, 9, -100)
    assert surely_within(values, -100, 9)
    assert not surely_within(values, 0, 9)
    assert not surely_within(values, 0, 8, -100)
    assert not surely_within(values[:1], 0, -1)
    assert not surely_within(values[::2], 0, 3)
    assert not surely_within(np.array([1 << 56], ">i8"), 0, 9)
    assert not surely_within(np.array([np.nan], "f4"), -np.inf, np.inf)

"""What the key of a cached call tells apart, and what it leaves to each call."""

import numpy as np
import pytest

import ascops
from ascops import ArgumentError, Input, Operator, Output, Plan
from ascops.front import kinds


class Words(Operator):
    inputs = (Input("words", (np.uint64,)),)
    outputs = (Output("y"),)

    def infer_shape(self, words):
        return (words,)

    def infer_dtype(self, words):
        return (words,)

    def tiling(self, words):
        return Plan("none")


class Recording(ascops.CpuBackend):
    def __init__(self):
        super().__init__()
        self.plans, self.seen = [], []

    def prepare(self, operator, plan):
        self.plans.append(plan)
        return lambda arrays: self.seen.append(arrays[0].tolist())


@pytest.mark.parametrize("values", [[[0, 1], (2**64 - 1, 2**63), [5, 6]], [0, 2**64 - 1, 7]])
def test_ints_are_data_that_each_call_converts(values):
    op, backend = Words(), Recording()
    with ascops.using(backend):
        for value in values:
            op(value)
    assert backend.seen == [list(v) if isinstance(v, tuple) else v for v in values]
    assert len(backend.plans) == 1


@pytest.mark.parametrize(("good", "bad"), [([0, 1], [0, -1]), ([0, 1], [2**64, 0]), (1, -1)])
def test_a_known_call_still_refuses_an_int_out_of_range(good, bad):
    op = Words()
    with ascops.using(Recording()):
        op(good)
        with pytest.raises(ArgumentError, match="words must be within the range of uint64"):
            op(bad)


def test_kinds_ignores_data():
    a, b = np.zeros(3), np.ones(3)
    assert kinds((a, 1.0, [1, 2]), (None,), (4,)) == kinds((b, 2.0, (3, 4)), (None,), (4,))


def test_kinds_tells_layouts_types_overlaps_and_settings_apart():
    a, b = np.zeros(4), np.zeros(4)
    inputs = [a, a[::-1], a[:2], a.view("i8"), 1.0, 1, [1], [1, 2], [True]]
    keys = [kinds((each,), (b,), ()) for each in inputs]
    keys += [kinds((a,), (out,), ()) for out in (a, None)]
    keys += [kinds((a,), (b,), (setting,)) for setting in (1, 2, 1.0, True, (1,), "1")]
    assert None not in keys
    assert len(set(keys)) == len(keys)


def test_what_kinds_cannot_describe_has_no_key():
    assert kinds((np.ma.zeros(1),), (), ()) is None
    assert kinds((), (), (object(),)) is None

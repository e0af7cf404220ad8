"""Whatever was called before it, a call gives the bits, or the error, that a fresh plan gives."""

import math
import random

import numpy as np
import pytest

import ascops
from ascops.lists import apply, flatten, members
from ascops_devkit.testing._generate import nth_trial
from ascops_loss._functions.ctc_operator import CTC

CASES, CALLS, MOST_ELEMENTS = 4, 20, 1 << 16


class Afresh(ascops.CpuBackend):
    """Only the `cpu` back end itself replays recordings."""


def resized(operator, inputs, old, new, source):
    """Sizes of `old` become `new`. Now and then one is forgotten, which few operators allow."""
    if not any(old):
        return inputs

    def size(each):
        return new[old.index(each)] if each in old and source.random() > 0.02 else each

    def array(value):
        if not isinstance(value, np.ndarray) or value.size == 0:
            return value
        shape = tuple(map(size, value.shape))
        if math.prod(shape) > MOST_ELEMENTS:
            return value
        for axis, length in enumerate(shape):
            value = value.take(range(length), axis, mode="wrap")
        return value

    def input(declared, value):
        if declared.is_list:
            return apply(array, value)
        if declared.name == "shape":
            return (
                type(value)(map(size, value))
                if isinstance(value, list)
                else np.array(list(map(size, value.tolist())), value.dtype)
            )
        return array(value)

    return list(map(input, operator.inputs, inputs))


def outcome(operator, inputs, attrs, gap, out):
    """On copies. An input that is only read has a `gap` after each row."""

    def placed(value, gap):
        if not isinstance(value, np.ndarray) or not value.ndim:
            return value.copy() if isinstance(value, np.ndarray) else value
        room = np.empty((*value.shape[:-1], value.shape[-1] + gap), value.dtype)
        room[..., : value.shape[-1]] = value
        return room[..., : value.shape[-1]]

    arrays = [
        apply(lambda each: placed(each, 0), value)
        if declared.is_list
        else placed(value, 0 if declared.in_place else gap)
        for declared, value in zip(operator.inputs, inputs, strict=False)
    ]
    try:
        results = operator(*arrays, **attrs, out=out)
    except ascops.AscopsError as error:
        return (type(error), str(error)), None
    named = flatten({str(index): each for index, each in enumerate(results)})
    return {name: (each.shape, each.dtype, each.tobytes()) for name, each in named.items()}, results


@pytest.mark.parametrize("operator", [*ascops.operators(), CTC], ids=lambda each: each.name)
def test_new_shapes_give_what_fresh_plans_give(operator, monkeypatch):
    plans, prepare = [], ascops.CpuBackend.prepare
    monkeypatch.setattr(
        ascops.CpuBackend, "prepare", lambda *each: plans.append(each[0]) or prepare(*each)
    )
    source, replayed = random.Random(operator.name), 0
    drawn = ascops.get("CTCLossV2") if operator is CTC else operator
    in_place = [each.name for each in operator.inputs if each.in_place]
    for index in range(8 * CASES):
        if index >= CASES and replayed:
            break
        trial, _ = nth_trial(drawn, ascops.platform("host"), 0, index)
        attrs = {k: v for k, v in trial.case.attrs.items() if k in {a.name for a in operator.attrs}}
        tensors = [*trial.plan().inputs.values(), *trial.plan().outputs.values()]
        sizes = sorted({size for each in tensors for one in members(each) for size in one.shape})
        old = source.sample(sizes, min(len(sizes), source.choice((1, 1, 2))))
        gap, reuses = source.choice((0, 0, 3)), source.random() < 0.3
        fresh, remembering = Afresh(), ascops.CpuBackend()
        for _ in range(CALLS):
            new = [source.randint(1, 2 * each + 40) for each in old]
            inputs = resized(operator, trial.case.inputs, old, new, source)
            with ascops.using(fresh, trial.platform):
                before = len(plans)
                expected, results = outcome(operator, inputs, attrs, gap, None)
                is_new = len(plans) > before
            out = None
            if reuses and results:
                pairs = zip(operator.outputs, results, strict=True)
                out = [None if o.name in in_place else apply(np.zeros_like, r) for o, r in pairs]
            with ascops.using(remembering, trial.platform):
                before = len(plans)
                assert outcome(operator, inputs, attrs, gap, out)[0] == expected, (index, old, new)
                replayed += is_new and len(plans) == before
    assert replayed

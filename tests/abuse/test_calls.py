"""Every installed operator's call and launch, with arguments of a good case spoiled."""

import dataclasses
import itertools
import random

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference

from . import hostile
from .judge import REFUSED, assert_same, attempt, plain


def fresh(case, index=None, value=None):
    return [value if i == index else plain(each) for i, each in enumerate(case.inputs)]


def blanks(op, case, inputs):
    plan = op.tiling(*case.inputs, **case.attrs)
    given = dict(zip(plan.inputs, inputs, strict=True))
    return [given.get(name, np.zeros(t.shape, t.dtype)) for name, t in plan.outputs.items()]


def call(op, inputs, attrs, out=None):
    """If it is accepted, it must give what ordinary copies give and write only its outputs."""
    copies = [plain(each) for each in inputs]
    results = attempt(op, *inputs, out=out, **attrs)
    if results is not REFUSED:
        written = [result for result in results if any(result is each for each in inputs)]
        for value, copy in zip(inputs, copies, strict=True):
            if not any(value is result for result in written):
                assert_same(value, copy)
        assert_same(results, op(*copies, **attrs))
    return results


def arrays_of(op, case):
    pairs = enumerate(zip(op.inputs, case.inputs, strict=True))
    return [(i, each.name, value) for i, (each, value) in pairs if isinstance(value, np.ndarray)]


def test_inputs_and_outputs_may_lie_in_any_way(op, case, faults):
    for index, name, array in arrays_of(op, case):
        for value in hostile.disguises(array):
            with faults.about(name, value):
                assert call(op, fresh(case, index, value), case.attrs) is not REFUSED
    for index, output in enumerate(op.outputs):
        if output.name not in [each.name for each in op.inputs]:
            for value in hostile.disguises(blanks(op, case, case.inputs)[index]):
                out = [value if i == index else None for i in range(len(op.outputs))]
                with faults.about(output.name, value):
                    assert call(op, fresh(case), case.attrs, out)[index] is value


def test_junk_is_refused(op, case, faults):
    for value in [*hostile.junk(), np.ma.masked_array([1.0], dtype="f4")]:
        for index, each in enumerate(op.inputs):
            with faults.about(each.name, value):
                assert attempt(op, *fresh(case, index, value), **case.attrs) is REFUSED
        for name in [*(attr.name for attr in op.attrs), "out", "unheard_of"]:
            # [None] is a good `out` for one output.
            if not (name == "out" and isinstance(value, list) and value[0] is None):
                with faults.about(name, value):
                    assert attempt(op, *fresh(case), **{**case.attrs, name: value}) is REFUSED
    with faults.about("too many or too few"):
        assert attempt(op, *fresh(case), None, **case.attrs) is REFUSED
        assert attempt(op, **case.attrs) is REFUSED


def test_wrong_inputs(op, case, faults):
    for index, name, array in arrays_of(op, case):
        for value in [*hostile.distortions(array), None, [], [1], [2, -1], 1, 10**39, 0.5, 1e39]:
            inputs = fresh(case, index, value)
            copies = [plain(each) for each in inputs]
            with faults.about(name, value):
                if call(op, inputs, case.attrs) is not REFUSED:
                    assert_matches_reference(op, *copies, **case.attrs)


def odd_values(attr, case):
    values = [*hostile.NUMBERS, None, "", (), *(attr.choices or ())]
    if attr.type is np.dtype:
        values += hostile.DTYPES
    if attr.type is tuple:
        good = tuple(case.attrs.get(attr.name, attr.default))
        values += [good[1:], (*good, 1), np.array(good), np.array(good, float)]
        for i, number in itertools.product(range(len(good)), (0, -1, 2**29, 2**32 + 1, 2**62)):
            values.append((*good[:i], number, *good[i + 1 :]))
    return values


def test_wrong_attributes(op, case, faults):
    for attr in op.attrs:
        for value in odd_values(attr, case):
            attrs = {**case.attrs, attr.name: value}
            with faults.about(attr.name, value):
                if call(op, fresh(case), attrs) is not REFUSED:
                    assert_matches_reference(op, *case.inputs, **attrs)
    with faults.about("none"):
        refused = call(op, fresh(case), {}) is REFUSED
        assert refused or not any(attr.required for attr in op.attrs)


def test_several_arguments_spoiled_at_once(op, case, seed, faults):
    source = random.Random(seed)
    for number in range(100):
        inputs, attrs = fresh(case), dict(case.attrs)
        for index, _, array in arrays_of(op, case):
            spoil = hostile.distortions if source.random() < 0.15 else hostile.disguises
            inputs[index] = source.choice(list(spoil(array)))
        for attr in op.attrs:
            if source.random() < 0.15:
                attrs[attr.name] = source.choice(odd_values(attr, case))
        copies = [plain(each) for each in inputs]
        with faults.about(f"draw, with {attrs},", number):
            if call(op, inputs, attrs) is not REFUSED:
                assert_matches_reference(op, *copies, **attrs)


def test_wrong_outputs(op, case, faults):
    plan = op.tiling(*case.inputs, **case.attrs)
    inputs = fresh(case)
    for index, good in enumerate(blanks(op, case, inputs)):
        for value in [*hostile.distortions(good), np.ma.masked_array(good.copy(), True)]:
            usable = type(value) is np.ndarray and value.flags.writeable
            usable &= (value.shape, value.dtype) == (good.shape, good.dtype)
            if not usable or (value.size > 1 and not any(value.strides)):
                out = blanks(op, case, inputs)
                out[index] = value
                with faults.about(op.outputs[index].name, value):
                    assert attempt(op, *inputs, out=out, **case.attrs) is REFUSED
                    assert attempt(op.launch, plan, inputs, out) is REFUSED


@pytest.mark.parametrize("shift", [0, 8])
def test_a_written_array_overlaps_another(op, case, shift, faults):
    plan = op.tiling(*case.inputs, **case.attrs)
    allowed = {frozenset((each.name, each.may_be)) for each in op.outputs}
    for first, second in itertools.product(plan.outputs, plan.tensors):
        inputs = fresh(case)
        named = dict(zip(plan.inputs, inputs, strict=True))
        named |= zip(plan.outputs, blanks(op, case, inputs), strict=True)
        if first == second or not isinstance(named[second], np.ndarray):
            continue
        a, b = named[first], named[second]
        memory = np.zeros(a.nbytes + b.nbytes + shift, np.uint8)
        for name, offset in ((first, shift), (second, 0)):
            view = np.ndarray(named[name].shape, named[name].dtype, memory, offset)
            view[...], named[name] = named[name], view
        if shift >= b.nbytes:
            continue
        same = not shift and (a.shape, a.dtype) == (b.shape, b.dtype)
        inputs, out = ([named[name] for name in names] for names in (plan.inputs, plan.outputs))
        copies = [plain(each) for each in inputs]
        with faults.about(f"{first} over {second}"):
            results = attempt(op, *inputs, out=out, **case.attrs)
            if same and {first, second} in allowed:
                assert_same(results, op(*copies, **case.attrs))
            else:
                assert results is REFUSED
    faults.tried += 1  # An operator's tensors may all be too small to overlap in part.


def test_views_far_larger_than_memory(op, case, faults):
    largest = max(np.size(value) for value in case.inputs)
    for size in hostile.sizes_in(case.inputs):
        for huge in ((1 << 40) // largest * size, 1 << 41):
            if huge ** max(np.shape(value).count(size) for value in case.inputs) < 1 << 48:
                with faults.about(f"every {size}", huge):
                    inputs = hostile.stretched(fresh(case), size, huge)
                    results = attempt(op, *inputs, **case.attrs)
                    assert results is REFUSED or max(map(np.size, results)) < 1 << 20
    faults.tried += 1  # Or it has no array among its inputs.


def test_edited_plans_are_refused(op, case, faults):
    plan, inputs = op.tiling(*case.inputs, **case.attrs), fresh(case)
    out = blanks(op, case, inputs)
    assert_same(op.launch(plan, inputs, out), op(*fresh(case), **case.attrs))
    values = [*hostile.junk(), None, -1, 1 << 40, np.arange(3)]
    for value in values:
        edits = {f.name: {f.name: value} for f in dataclasses.fields(plan)}
        for field in dataclasses.fields(ascops.Launch):
            launch = dataclasses.replace(plan.launches[0], **{field.name: value})
            if getattr(plan.launches[0], field.name) is not value:
                edits[f"launch's {field.name}"] = {"launches": (launch, *plan.launches[1:])}
        for name in ("inputs", "outputs"):
            edits[f"each of {name}"] = {name: dict.fromkeys(getattr(plan, name), value)}
        for name, edit in edits.items():
            with faults.about(name, value):
                edited = dataclasses.replace(plan, **edit)
                assert attempt(op.launch, edited, inputs, out) is REFUSED
        for arguments in ((value, inputs, out), (plan, value, out), (plan, inputs, value)):
            if not (arguments[2] is value and isinstance(value, list) and value[0] is None):
                with faults.about("an argument of launch", value):
                    assert attempt(op.launch, *arguments) is REFUSED


ODD_PLATFORMS = (
    {"cores": 1},
    {"cores": 65_535, "core_bytes": 1},
    *({"ub_bytes": size, "simt_ub_bytes": size} for size in (0, 31, 700, 2049, 5000, 1 << 26)),
    *({"max_threads": count} for count in (0, 3, 2048)),
    *({"tile_elements": n, "step_elements": n} for n in (65, 100, 1 << 20)),
    {"tile_elements": 64, "step_elements": 1 << 20},
    {"buffers": 4, "stream_bytes": 0},
)


def test_odd_platforms(op, case, faults):
    for changes in ODD_PLATFORMS:
        platform = dataclasses.replace(ascops.platform("host"), **changes)
        with faults.about(str(changes)), ascops.using(platform=platform):
            if attempt(op, *fresh(case), **case.attrs) is not REFUSED:
                assert_matches_reference(op, *case.inputs, **case.attrs)

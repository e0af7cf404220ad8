"""The operators on lists of tensors, with a list or a member of a good case spoiled."""

import itertools

import numpy as np

from ascops_devkit.testing import assert_matches_reference

from . import hostile
from .judge import REFUSED, assert_same, attempt, plain
from .test_calls import fresh, test_junk_is_refused, test_odd_platforms  # noqa: F401

ON_LISTS = True


def accepted(op, inputs, attrs):
    """If it is, it must give what ordinary copies give."""
    copies = [plain(each) for each in inputs]
    if (results := attempt(op, *inputs, **attrs)) is not REFUSED:
        assert_same(results, op(*copies, **attrs))
    return results is not REFUSED


def test_members_may_lie_in_any_way(op, case, faults):
    for index, each in enumerate(op.inputs):
        for value in hostile.spoiled(hostile.disguises, case.inputs[index]):
            with faults.about(each.name, value):
                assert accepted(op, fresh(case, index, value), case.attrs)


def test_wrong_lists_and_members(op, case, faults):
    for index, each in enumerate(op.inputs):
        usual = case.inputs[index]
        values = [*hostile.spoiled(hostile.distortions, usual), None, [], 1]
        if each.is_list:
            values += [plain(usual[1:]), plain(usual + usual), [None, *usual[1:]], plain(usual[0])]
        for value in values:
            inputs = fresh(case, index, value)
            copies = [plain(item) for item in inputs]
            with faults.about(each.name, value):
                if accepted(op, inputs, case.attrs):
                    assert_matches_reference(op, *copies, **case.attrs)


def test_a_written_member_is_in_another_list(op, case, faults):
    lists = [index for index, each in enumerate(op.inputs) if each.is_list]
    largest = int(np.argmax([member.size for member in case.inputs[0]]))
    for first, second in itertools.permutations(lists, 2):
        if op.inputs[first].in_place:
            inputs = fresh(case)
            inputs[second][largest] = inputs[first][largest]
            with faults.about(f"{op.inputs[first].name} in {op.inputs[second].name}"):
                assert attempt(op, *inputs, **case.attrs) is REFUSED

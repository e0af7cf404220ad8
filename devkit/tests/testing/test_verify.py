import ctypes
import json
import re
import shlex

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference, unreached_variants
from ascops_devkit.testing._verify import verify


def wrong_tail(plan, arrays):
    if arrays["y"].size > 64 and arrays["y"].size % 8:
        arrays["y"].flat[-1] = 77


def overrun(plan, arrays):
    # Only an array that the kit placed, between guard bytes, has memory to spare.
    if (y := arrays["y"]).size and y.base is not None and y.base.nbytes > y.nbytes + 512:
        ctypes.memset(y.ctypes.data + y.nbytes, 0, 1)


def writes_input(plan, arrays):
    if arrays["count"].base is not None:
        ctypes.memset(arrays["count"].ctypes.data, 0, 1)


def finding(plan, arrays):
    raise ascops.KernelError("a race")


def test_a_right_operator_passes_and_the_report_counts(shift):
    report = verify(shift, 150)
    assert report.passed, str(report)
    assert report.cases == report.variants.total() == 150
    assert 0 < report.allowed < report.elements / 2


def test_the_first_cases_reach_every_variant(shift, monkeypatch):
    assert verify(shift, 3).variants == {"empty": 1, "whole": 1, "split": 1}
    assert unreached_variants(shift) == []
    monkeypatch.setattr(type(shift), "variants", (*shift.variants, "never"))
    monkeypatch.setattr("ascops_devkit.testing._generate._AIMING_DRAWS", 60)
    assert "never" in unreached_variants(shift)
    assert "not reached: never" in str(verify(shift, 3))


def test_a_case_depends_only_on_its_seed_and_number(shift):
    whole, parts = verify(shift, 20, seed=5), [range(7), range(7, 20)]
    assert whole.elements == sum(verify(shift, part, seed=5).elements for part in parts)
    assert whole.elements != verify(shift, 20, seed=6).elements


def test_cases_cover_strides_aliases_and_absent_inputs(shift, inject):
    seen = set()

    def note(plan, arrays):
        x = arrays["x"]
        facts = {"strided": not x.flags.c_contiguous, "absent": arrays["bias"] is None}
        facts["aliased"] = np.shares_memory(x, arrays["y"])
        seen.update([x.dtype.name, *(name for name, holds in facts.items() if holds)])

    inject(note)
    verify(shift, 80)
    assert seen == {"strided", "absent", "aliased", "float32", "float16", "bfloat16"}


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        (overrun, "the call changed memory around it"),
        (writes_input, "count: the call changed it"),
        (lambda plan, arrays: arrays["total"].fill(99), "total: it differs"),
        (finding, "KernelError: [Shift] a race"),
        (lambda plan, arrays: 1 // 0, "ZeroDivisionError"),
    ],
)
def test_each_kind_of_fault_fails(shift, inject, fault, problem):
    inject(fault)
    report = verify(shift, 6)
    assert not report.passed
    assert problem in str(report)


def test_a_run_stops_after_twenty_failures(shift, inject):
    inject(finding)
    report = verify(shift, 1000)
    assert (report.cases, report.failed, len(report.failures)) == (20, 20, 1)


def test_a_failure_is_made_small_and_its_command_repeats_it(cli, inject):
    inject(wrong_tail)
    status, text = cli("Shift", "--cases", 10, "--platform", "ascend950")
    assert status == 1
    assert re.search(r"x: float32 \(6[5-9],\)\n", text), text
    program, command, *arguments = shlex.split(text.partition("repeat it with: ")[2])
    assert (program, command) == ("ascops", "verify")
    status, again = cli(*arguments)
    assert status == 1
    assert again.partition("the given case")[2] == text.partition("made smaller")[2]
    inject(None)
    assert cli(*arguments)[0] == 0


def test_json(cli, inject):
    status, text = cli("shift", "--cases", 5, "--json")
    (report,) = json.loads(text)["operators"]
    assert (status, report["passed"], report["cases"], report["backend"]) == (0, True, 5, "toy")
    inject(finding)
    status, text = cli("shift", "--cases", 1, "--json")
    assert (status, json.loads(text)["passed"]) == (1, False)
    assert "--case" in json.loads(text)["operators"][0]["failures"][0]["command"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Shift --cases 0", "--cases must be from 1 to 10,000,000: it is 0"),
        ("Shift --case 1.x", "--case must be numbers joined by dots"),
        ("--case 1", "--case needs one operator"),
        ("Shift --row 2", "--row needs --table"),
        ("Shfit", "did you mean Shift"),
        ("Shift --platform ascend910b", "Shift needs SIMT, which ascend910b lacks"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    status, text = cli(*arguments.split())
    assert status == 2
    assert message in text


def test_a_case_of_ones_own(shift, inject):
    total = np.zeros(1, np.int64)
    inputs = (total, np.ones(65, np.float16), None, [1, 2])
    assert_matches_reference(shift, *inputs, scale=2)
    assert total == 0
    inject(wrong_tail)
    with pytest.raises(AssertionError, match=r"element \[64\] is 77, not 2"):
        assert_matches_reference(shift, *inputs, scale=2)


def test_an_exact_output_may_not_differ_by_a_bit(shift, inject, monkeypatch):
    inputs = (np.zeros(1, np.int64), np.float32([1, -0.0]), None, [1])
    monkeypatch.setattr(shift.companion("cases"), "EXACT", ("y",), raising=False)
    assert_matches_reference(shift, *inputs)
    for wrong in ([1 + 2**-23, -0.0], [1, 0.0]):
        inject(lambda plan, arrays, wrong=wrong: np.copyto(arrays["y"], np.float32(wrong)))
        with pytest.raises(AssertionError, match="differs in 1 of 2"):
            assert_matches_reference(shift, *inputs)


def test_expected_replaces_the_reference_and_sees_the_outputs(shift, monkeypatch):
    def expected(total, x, bias, count, *, actual):
        return actual[0], x * actual[0]

    monkeypatch.setattr(shift.companion("cases"), "expected", expected, raising=False)
    inputs = (np.zeros(1, np.int64), np.float32([1, 2]), None, [3])
    assert_matches_reference(shift, *inputs, scale=3)
    with pytest.raises(AssertionError, match=r"is 4, not 6|is 2, not 3"):
        assert_matches_reference(shift, *inputs, scale=2)

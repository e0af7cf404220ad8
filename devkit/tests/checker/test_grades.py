"""Faults raise, warnings let the run complete, and a strict run raises both."""

import warnings

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

NOTES = """#include "kernel_operator.h"
using namespace ascops::checker;
extern "C" __global__ __aicore__ void run(__gm__ int32_t* y, int32_t grade, bool fault) {
  const uint32_t first = model().Mark("a start");
  for (int i = 0; i < 3; ++i) {
    Report({Grade(grade), "kind", "a step", "%s %d is %f", "mend it", first}, "step", i - 1, 0.5f);
  }
  y[0] = 1;
  if (fault) y[1000] = 1;
}
"""
WARNING, FAULT, STOP = range(3)


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    path = tmp_path_factory.mktemp("grades") / "run.cpp"
    path.write_text(NOTES)
    return Kernel(path)


def test_warning_has_its_lines_and_the_run_completes(notes):
    y = np.zeros(1, np.int32)
    with pytest.warns(ascops.KernelWarning, match="found 1 warning in run") as caught:
        notes.run(y, WARNING, False)
    (finding,) = caught[0].message.findings
    assert (finding.kind, finding.message, finding.fix) == (
        "kind",
        "step -1 is 0.500000",
        "mend it",
    )
    assert [access.lines[0].number for access in finding.accesses] == [4, 6]
    assert (finding.is_warning, finding.count, y[0]) == (True, 3, 1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("grade", "strict", "count"), [(WARNING, True, 3), (FAULT, False, 3), (STOP, False, 1)]
)
def test_what_raises_leaves_the_arrays_alone(notes, grade, strict, count):
    y = np.zeros(1, np.int32)
    with pytest.raises(ascops.KernelError) as caught:
        notes.run(y, grade, False, strict=strict)
    (finding,) = caught.value.findings
    assert (finding.is_warning, finding.count, y[0]) == (grade == WARNING, count, 0)


def test_error_lists_its_faults_before_the_warnings(notes):
    with pytest.raises(ascops.KernelError, match="1 fault and 1 warning") as caught:
        notes.run(np.zeros(1, np.int32), WARNING, True)
    assert [each.kind for each in caught.value.findings] == ["out-of-buffer", "kind"]


def test_this_project_is_tested_strictly():
    with pytest.raises(ascops.KernelWarning):
        warnings.warn(ascops.KernelWarning("fragile"), stacklevel=1)


def test_strict_must_be_a_bool(notes):
    with pytest.raises(ascops.ArgumentError, match="strict must be a bool: it is 'no'"):
        notes.run(None, WARNING, False, strict="no")

"""The pytest plugin, as a package's tests meet it: through its entry point."""

import os
import re
import subprocess
import sys

import pytest

import ascops

GENERATED = """
import pytest

@pytest.mark.generated("toy_ops")
def test_generated(share):
    report = share.run()
    assert report.passed, str(report)
"""

EVERY_ISA = """
import numpy as np
import ascops
from ascops_devkit.bench._copy import Copy

def test_copy(isa):
    copy = Copy()
    assert copy(np.uint8([1, 2]), kind="cached", threads=1)[0].tolist() == [1, 2]
    with ascops.using() as target:
        assert ascops.CpuBackend.isa_of(target.backend, copy) == isa
"""


@pytest.fixture
def run_pytest(site, tmp_path):
    def run(code, *arguments):
        (tmp_path / "test_it.py").write_text(code)
        command = [sys.executable, "-m", "pytest", "--strict-markers", "test_it.py", *arguments]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(site)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_a_long_run_is_cut_into_shares_for_each_isa_and_supported_platform(run_pytest):
    result = run_pytest(GENERATED, "--collect-only", "-q", "--ascops-cases=250")
    places = [f"cpu-{isa}" for isa in ascops.CpuBackend().isas] + [
        "checked-ascend950",
        "checked-host",
    ]
    shares = [f"Shift-{place}-{start}" for place in places for start in (0, 100, 200)]
    assert re.findall(r"test_generated\[(.*)\]", result.stdout) == shares


def test_a_package_without_kernels_fails_and_is_not_skipped(run_pytest):
    result = run_pytest(GENERATED, "-k", "cpu")
    assert f"{len(ascops.CpuBackend().isas)} failed" in result.stdout
    assert "no kernels built" in result.stdout


def test_the_isa_fixture_runs_each_instruction_set_that_was_built(run_pytest):
    result = run_pytest(EVERY_ISA, "-v")
    outcomes = dict(re.findall(r"test_copy\[(\w+)\] (\w+)", result.stdout))
    assert tuple(outcomes) == ascops.CpuBackend().isas
    assert "PASSED" in outcomes.values()
    assert result.returncode == 0, result.stdout

"""Each way to run an operator fails on a warning only when it is asked to be strict."""

import os
import subprocess
import sys

import pytest

KERNEL = """
#include "ascops/kernel.h"
struct Tiling { int32_t size; };
__global__ __vector__ void same(GM_ADDR x, GM_ADDR y, Tiling t) {
  for (int32_t i = 0; i < t.size; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i];
  AscendC::SetMaskCount();
}
"""
TESTS = """
import ascops, numpy as np, pytest
@pytest.mark.generated("Same")
def test_generated(share):
    assert share.run().passed
def test_checked_by_hand():
    with ascops.using("checked"):
        ascops.get("Same")(np.ones(1, "f4"))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory, write_same):
    folder = tmp_path_factory.mktemp("strict")
    write_same(folder, KERNEL)
    (folder / "test_it.py").write_text(TESTS)
    env = os.environ | {"PYTHONPATH": str(folder), "ASCOPS_CACHE_DIR": str(folder / "cache")}

    def run(*arguments):
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return run


def test_verify(python):
    command = ("ascops", "verify", "Same", "--cases=5")
    lenient = python(*command, "--backend=checked")
    assert (lenient.returncode, lenient.stderr.count("mode (warning)")) == (0, 1)
    strict = python(*command, "--backend=checked", "--strict")
    assert strict.returncode == 1
    assert "mode (warning)" in strict.stdout
    assert "--platform ascend950 --strict --case" in strict.stdout
    assert "--strict needs --backend checked" in python(*command, "--strict").stderr


def test_pytest(python):
    command = ("pytest", "test_it.py", "-k", "checked", "--ascops-cases=2")
    lenient, strict = python(*command), python(*command, "--ascops-strict")
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert " passed" not in strict.stdout.splitlines()[-1]


def test_mutation(python):
    command = ("ascops_devkit._mutation", "Same", "--cases=2")
    assert python(*command).returncode == 0
    strict = python(*command, "--strict")
    assert strict.returncode == 2
    assert "mode (warning)" in strict.stderr

"""Each way to run an operator fails on a warning only when it is asked to be strict."""

import os
import subprocess
import sys

import pytest

FILES = {
    "fragile-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: fragile\nVersion: 1.0\n",
    "fragile-1.0.dist-info/entry_points.txt": "[ascops]\nfragile = fragile\n",
    "fragile/kernel.cpp": """
#include "ascops/kernel.h"
struct Tiling { int32_t size; };
__global__ __vector__ void same(GM_ADDR x, GM_ADDR y, Tiling t) {
  for (int32_t i = 0; i < t.size; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i];
  AscendC::SetMaskCount();
}
""",
    "fragile/__init__.py": """
import ascops
from fragile.definition import Same
ASCOPS_INTERFACE = 1
@ascops.hookimpl
def ascops_operators(): return [Same()]
""",
    "fragile/definition.py": """
import ascops
class Same(ascops.Operator):
    inputs = (ascops.Input("x", ["float32"]),)
    outputs = (ascops.Output("y"),)
    def infer_shape(self, x): return (x,)
    def infer_dtype(self, x): return (x,)
    def tiling(self, x, *, platform):
        source = ascops.KernelSource(__file__)
        return ascops.Plan("", (source.launch("same", (), {"size": x.size}, cores=1, ub_bytes=0),))
""",
    "fragile/reference.py": "def reference(x): return (x.astype(float),)",
    "fragile/cases.py": """
from ascops_devkit.testing import Case
def draw(d): return Case(d.floats((d.integer(1, 9),), "float32"))
""",
    "test_it.py": """
import ascops, numpy as np, pytest
@pytest.mark.generated("Same")
def test_generated(share):
    assert share.run().passed
def test_checked_by_hand():
    with ascops.using("checked"):
        ascops.get("Same")(np.ones(1, "f4"))
""",
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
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

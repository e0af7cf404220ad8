"""Each documented way to install gives a product that works once its sources are gone."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
SMALLEST = ["core", "ops/norm"]
RMS_NORM = """
import numpy as np
from ascops_norm import rms_norm
y = rms_norm(np.float32([[3, 3, -3, 3]]), np.float32([1, 2, 3, 4]), epsilon=0.0)
np.testing.assert_allclose(y, [[1, 2, -3, 4]], rtol=1e-6)
"""
# The packages' own tests skip an instruction set that was not built.
WIDEST_ISA = """
import platform, ascops
cpu = ascops.CpuBackend()
for backend in (cpu, ascops.CpuBackend(isa="avx512")):
    assert backend.isa_of(ascops.get("StatelessRandomNormalV2")) == cpu.isas[0]
    assert backend.isa_of(ascops.get("RmsNorm")) == cpu.isas[0].replace("avx512", "avx2")
assert {ascops.CpuBackend(isa="portable").isa_of(op) for op in ascops.operators()} == {"portable"}
assert (cpu.isas[0] == "neon") == (platform.machine() == "aarch64")
"""


def assert_runs_rms_norm(environment):
    environment.run("python", "-c", RMS_NORM)
    assert "RmsNorm" in environment.run("ascops", "run", "RmsNorm")


def test_the_root_of_a_checkout(checkout, environment):
    top = checkout(*SMALLEST)
    environment.install(".", cwd=top)
    shutil.rmtree(top)
    assert environment.ours() == {"ascops", "ascops_core", "ascops_norm"}
    assert_runs_rms_norm(environment)
    environment.run("pip", "check")
    (metadata,) = environment.folder.glob("lib/*/*/ascops-*.dist-info/METADATA")
    assert "Requires-Dist: ascops-norm==" in metadata.read_text(encoding="utf-8")


def test_the_core_and_one_category(checkout, environment):
    top = checkout(*SMALLEST)
    environment.install("./core", "./ops/norm", cwd=top)
    shutil.rmtree(top)
    assert environment.ours() == {"ascops_core", "ascops_norm"}
    assert_runs_rms_norm(environment)


def test_a_git_url_and_again_from_pips_cache(checkout, environment):
    top = checkout("core", "gate")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=top, text=True).strip()
    # pip looks in its cache only for a requirement that has a name and a commit.
    url = f"ascops @ git+{top.as_uri().replace('file://', 'file://localhost')}@{commit}"
    environment.install(url)
    environment.run("pip", "uninstall", "--yes", *environment.ours())
    assert "Using cached ascops-" in environment.install(url)
    assert environment.ours() == {"ascops", "ascops_core", "ascops_gate"}
    assert "--review" in environment.run("ascops", "gate", "--help")


def test_a_folder_of_wheels(built_wheels, build, environment, tmp_path):
    folder = tmp_path / "wheels"
    build("--wheel", ROOT, folder)
    for wheel in built_wheels:
        shutil.copy(wheel, folder)
    environment.install("--no-index", "--find-links", folder, "ascops")
    assert environment.ours() == {"ascops", *(wheel.name.split("-")[0] for wheel in built_wheels)}
    environment.run("python", "-c", WIDEST_ISA)
    assert_runs_rms_norm(environment)


def test_a_folder_of_sdists(checkout, build, environment, tmp_path):
    members = [*SMALLEST, "devkit", "gate"]
    top, folder = checkout(*members), tmp_path / "sdists"
    for package in [".", *members]:
        build("--sdist", top / package, folder)
    shutil.rmtree(top)
    environment.install("--no-index", "--find-links", folder, "ascops")
    assert environment.ours() == {"ascops", *(f"ascops_{Path(each).name}" for each in members)}
    assert_runs_rms_norm(environment)
    environment.run("ascops", "verify", "RmsNorm", "--backend", "checked", "--cases", "3")

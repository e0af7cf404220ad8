"""The tutorial's test has no PyTorch, so what `ascops new` writes for it is tried here."""

import os
import subprocess
import sys

from ascops._cli import main


def test_a_new_operators_own_test_judges_its_gradient(install, tmp_path):
    assert main(["new", "Fresh", "--package", str(tmp_path / "fresh")]) == 0
    package = install(tmp_path / "fresh/src/ascops_fresh", "fresh")
    metadata = tmp_path / "ascops_fresh-0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: ascops-fresh\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text("[ascops]\nfresh = ascops_fresh._plugin\n")

    def run():
        command = [sys.executable, "-B", "-m", "pytest", "fresh/tests", "-k", "gradient"]
        variables = os.environ | {"PYTHONPATH": f"{package.parent}{os.pathsep}{tmp_path}"}
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    assert "1 passed" in run().stdout
    gradient = package / "fresh/torch_autograd.py"
    gradient.write_text(gradient.read_text().replace(", **ctx.attrs", ""))
    assert "1 failed" in run().stdout

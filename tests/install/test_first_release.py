"""first_release/ is what the first release's `ascops new Baseline` wrote, less its copy of sdk/.

Never edit it: plugins like it exist, and must keep working.
"""

import shutil
from pathlib import Path

import pytest

HALF = "import ascops, numpy; ascops.get('Baseline')(numpy.ones(3, 'float16'))"


def test_its_plugin_builds_passes_and_can_move_to_build_lines(built_wheels, environment, tmp_path):
    plugin = shutil.copytree(Path(__file__).with_name("first_release"), tmp_path / "signals")
    environment.install(*built_wheels[:2], "meson-python", "ninja", "pytest")
    environment.run("ascops", "new", "Newer", "--in", plugin)  # This gives it today's sdk/.
    environment.install("--no-build-isolation", "-Csetup-args=-Disas=portable", "-e", plugin)
    report = environment.run("pytest", "-v", plugin / "tests/test_baseline.py")
    for place in ("cpu-portable", "checked-ascend910b", "checked-ascend950"):
        assert f"[Baseline-{place}-0] PASSED" in report
    environment.run("ascops", "verify", "Newer", "--cases", "5")

    build, kernel = plugin / "meson.build", plugin / "src/ascops_signals/baseline/kernel.cpp"
    lines, code = build.read_text().splitlines(keepends=True), kernel.read_text()
    build.write_text("".join(line for line in lines if not line.startswith("kernels")))
    kernel.write_text(f"// Build: baseline_kernel<float>\n{code}")
    with pytest.raises(AssertionError, match=r"has no baseline_kernel<half> .* `// Build:` line"):
        environment.run("python", "-c", HALF)
    kernel.write_text(f"// Build: baseline_kernel<FLOATS>\n{code}")
    environment.run("python", "-c", HALF)

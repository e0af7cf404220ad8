import pytest

CORE, NORM = "core/src/ascops", "ops/norm/src/ascops_norm"
PACKAGES = {
    "core/pyproject.toml": "",
    "ops/norm/pyproject.toml": "",
    f"{CORE}/__init__.py": "from ascops._a import A",
    f"{CORE}/_a.py": "from ascops import _b",
    f"{CORE}/_b.py": "import os",
    f"{NORM}/__init__.py": "from ascops import A, __version__\nfrom ._own import _helper",
}


def test_public_names_and_a_packages_own_are_free(tool):
    result = tool("lint_imports.py", files=PACKAGES | {"examples/a.py": "import torch._dynamo"})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("file", [f"{NORM}/cast/a.py", "tools/a.py"])
@pytest.mark.parametrize(
    "code", ["import ascops._a", "from ascops._a import A", "from ascops.front import _b"]
)
def test_anothers_private_name_is_refused(tool, file, code):
    result = tool("lint_imports.py", files=PACKAGES | {file: f"def f():\n    {code}"})
    assert result.returncode == 1
    assert f"{file}:2: ascops." in result.stdout


@pytest.mark.parametrize(
    "code",
    [
        "import ascops._a",
        "from ascops import A",
        "if TYPE_CHECKING:\n    from ascops._a import A",
        "def f():\n    from . import _a",
    ],
)
def test_a_cycle_in_the_core_is_found_however_it_hides(tool, code):
    result = tool("lint_imports.py", files=PACKAGES | {f"{CORE}/_b.py": code})
    assert result.returncode == 1
    assert "ascops._a imports ascops._b" in result.stdout

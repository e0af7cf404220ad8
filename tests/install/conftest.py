"""Fresh environments with no index, and small copies of the repository to install from.

Other people's packages come from a folder, so a route that asks an index for our names fails.
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

collect_ignore = ["first_release"]  # Its tests run where it is installed.

ROOT = Path(__file__).parents[2]
ROOT_FILES = ["pyproject.toml", "README.md", "LICENSE"]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


class Environment:
    """A virtual environment as `python -m venv` makes it, with the pip that Python ships."""

    def __init__(self, folder, variables):
        venv.create(folder, with_pip=True, symlinks=True)
        self.folder = folder
        self.variables = variables | {"PATH": f"{folder / 'bin'}{os.pathsep}{variables['PATH']}"}

    def run(self, program, *arguments, cwd=None):
        program = self.folder / "bin" / program
        return call(program, *arguments, cwd=cwd or self.folder, env=self.variables)

    def install(self, *arguments, cwd=None):
        return self.run("pip", "install", "--no-compile", *arguments, cwd=cwd)

    def ours(self):
        """The installed distributions of this project."""
        return {path.name.split("-")[0] for path in self.folder.glob("lib/*/*/ascops*.dist-info")}


@pytest.fixture(scope="session")
def third_party(tmp_path_factory):
    """A folder with what the packages need from other people, to build and to run."""
    needs = {"pytest"}  # For the tutorial.
    for folder in [ROOT, ROOT / "core", ROOT / "devkit", ROOT / "gate", *ROOT.glob("ops/*/")]:
        if (file := folder / "pyproject.toml").exists():
            settings = tomllib.loads(file.read_text(encoding="utf-8"))
            needs.update(settings["build-system"]["requires"])
            needs.update(settings["project"].get("dependencies", []))
    folder = tmp_path_factory.mktemp("third-party")
    names = [need for need in needs if not need.startswith("ascops")]
    call(sys.executable, "-m", "pip", "download", "--dest", folder, *names)
    return folder


@pytest.fixture
def offline(third_party, tmp_path):
    """Environment variables under which pip sees that folder and nothing else."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHON"))}
    return inherited | {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": third_party.as_uri(),
        "PIP_CACHE_DIR": str(tmp_path / "pip-cache"),
        # Optimising is most of a build, and the other environments test the optimised wheels.
        "CXXFLAGS": "-O0",
    }


@pytest.fixture
def environment(tmp_path, offline):
    return Environment(tmp_path / "environment", offline)


@pytest.fixture
def build(offline):
    def run(kind, source, folder):
        call(sys.executable, "-m", "build", kind, "--outdir", folder, source, env=offline)

    return run


@pytest.fixture
def checkout(tmp_path):
    """Copy the root and some members into a new git repository that is quick to build.

    It builds `portable` alone and, of the operators' kernels, only RmsNorm's.
    """

    def copy(*members):
        top = tmp_path / "a checkout"
        ignore = shutil.ignore_patterns("__pycache__", "build", "dist", "tests", ".*")
        for folder in ["tools", "sdk", *members]:
            shutil.copytree(ROOT / folder, top / folder, symlinks=True, ignore=ignore)
        for name in ROOT_FILES:
            shutil.copy(ROOT / name, top)
        for file in top.glob("ops/*/src/*/*/kernel.cpp"):
            if file.parent.name != "rms_norm":
                file.unlink()
        for file in top.rglob("meson.options"):
            text = file.read_text(encoding="utf-8")
            file.write_text(text.replace("value: ['native']", "value: ['portable']"))
        for step in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message", "copy"]):
            call(*GIT, *step, cwd=top)
        return top

    return copy


@pytest.fixture
def built_wheels():
    """Every member's wheel, which tox has built already."""
    store = os.environ.get("ASCOPS_WHEEL_STORE")
    if not store:
        pytest.skip("needs the wheels that `tox -e install` builds")
    categories = [file.parent.name for file in ROOT.glob("ops/*/pyproject.toml")]
    members = ["core", "devkit", "gate", *categories]
    return [next(Path(store).glob(f"{member}/*/*.whl")) for member in members]

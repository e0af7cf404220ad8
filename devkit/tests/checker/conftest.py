import importlib
import sys

import pytest

import ascops
from ascops_devkit import Kernel

# A plugin whose one operator, Same, copies float32 with the kernel that a test gives it.
SAME = {
    "same-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: same\nVersion: 1.0\n",
    "same-1.0.dist-info/entry_points.txt": "[ascops]\nsame = same\n",
    "same/__init__.py": """
import ascops
from same.definition import Same
@ascops.hookimpl
def ascops_operators(): return [Same()]
""",
    "same/definition.py": """
import ascops
class Same(ascops.Operator):
    inputs = (ascops.Input("x", ["float32"]),)
    outputs = (ascops.Output("y"),)
    def infer_shape(self, x): return (x,)
    def infer_dtype(self, x): return (x,)
    def tiling(self, x, *, platform):
        source = ascops.KernelSource(__file__)
        return ascops.Plan("", (source.launch("same", (), {"size": x.size}, cores=1, ub_bytes=32),))
""",
    "same/reference.py": "def reference(x): return (x.astype(float),)",
    "same/cases.py": """
from ascops_devkit.testing import Case
def draw(d): return Case(d.floats((d.integer(9, 40),), "float32"))
""",
}


@pytest.fixture(scope="session")
def write_same():
    """Writes that plugin into a folder, as pip would have installed it there."""

    def write(folder, kernel):
        for name, text in (SAME | {"same/kernel.cpp": kernel}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    return write


@pytest.fixture
def load_same(write_same, tmp_path, monkeypatch):
    """Gives its operator in this process, from `tmp_path`, with an empty cache."""

    def load(kernel):
        write_same(tmp_path, kernel)
        monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module("same").Same()

    ascops.operators()  # Or the registry could find the plugin, and keep it for later tests.
    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "same"]:
        del sys.modules[name]


@pytest.fixture
def write_kernel(tmp_path, monkeypatch):
    """Makes a Kernel of `void run(...)`. Its path is new each time, so its cache is too."""
    monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path / "cache"))

    def write(code, **options):
        (tmp_path / "run.cpp").write_text(code)
        return Kernel(tmp_path / "run.cpp", **options)

    return write

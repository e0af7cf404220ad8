"""A stored wheel is reused until something that its build reads has changed."""

import os

# A build backend that needs no download. Its wheel holds metadata alone.
BACKEND = """
import zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "toy-1-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: toy\\nVersion: 1")
        wheel.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0")
    return name
"""
FILES = {
    "ops/toy/backend.py": BACKEND,
    "ops/toy/pyproject.toml": """
build-system = { requires = [], build-backend = "backend", backend-path = ["."] }
project = { name = "toy", version = "1" }
""",
    "sdk/header.h": "",
    "tools/fetch_toy.py": """
from members import ROOT, members
from wheels import wheel
wheel(members()["toy"], ROOT / "store")
""",
}


def test_only_a_change_to_its_sources_rebuilds_a_wheel(tool, tmp_path):
    def builds(files):
        result = tool("fetch_toy.py", files=files, PIP_NO_INDEX="1", PIP_CONFIG_FILE=os.devnull)
        assert result.returncode == 0, result.stderr
        return "building toy" in result.stdout

    (tmp_path / "ops/toy").mkdir(parents=True)
    (tmp_path / "ops/toy/sdk").symlink_to("../../sdk")
    assert builds(FILES)
    assert not builds({"ops/toy/tests/test_a.py": "", "ops/toy/api.json": "", "devkit/a.py": ""})
    assert builds({"sdk/header.h": "// edited"})
    assert len(list(tmp_path.glob("store/**/*.whl"))) == 1

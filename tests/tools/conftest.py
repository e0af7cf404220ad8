import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def tool(tmp_path):
    """Run a script of tools/ in a repository that holds only the files a test writes."""
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    shutil.copy(ROOT / ".clang-format", tmp_path)

    def run(script, *arguments, files=None, **variables):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return subprocess.run(
            [sys.executable, "-B", tmp_path / "tools" / script, *arguments],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )

    return run

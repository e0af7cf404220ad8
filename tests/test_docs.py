"""The manual's Python examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("ops/*/README.md")])
RUNNABLE = [ROOT / "README.md", ROOT / "docs/calling.md", *ROOT.glob("ops/*/README.md")]


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", sorted(RUNNABLE), ids=name)
def test_examples(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    code = "\n".join(block for block in blocks if "torch" not in block)
    assert code
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)(?:#[^)]*)?\)", page.read_text())
    assert [each for each in targets if not (page.parent / each).exists()] == []

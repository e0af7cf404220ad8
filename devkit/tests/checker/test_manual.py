"""docs/checker.md says what the checker does."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MANUAL = (ROOT / "docs" / "checker.md").read_text()


def test_the_example_prints_what_the_manual_shows(tmp_path, monkeypatch, capsys):
    section = MANUAL.partition("## Check your own kernel")[2]
    kernel, script, printed = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:3]
    (tmp_path / "twice.cpp").write_text(kernel)
    monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    exec(script, {})
    assert capsys.readouterr().out.replace(f"{tmp_path.resolve()}/", "") == printed

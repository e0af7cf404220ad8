"""The manual's examples run and print what it shows, and its links lead somewhere.

The tutorial needs an environment of its own: install/test_tutorial.py follows it.
"""

import importlib
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops._cli import main
from ascops._registry import registry
from ascops_devkit import Kernel

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "ops/*/README.md")
    for path in sorted(ROOT.glob(pattern))
}
NAMED_FILE = re.compile(r"// (\S+\.\w+)\n")
# These take minutes, or need a card or a pull request. Only their arguments are checked.
NOT_RUN = re.compile(r"^ascops (bench|gate|affected)|--backend npu")


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def pages_with(kind):
    return [page for page in PAGES if page != "docs/tutorial.md" and blocks(page, kind)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")


def run_python(page):
    """What the page's Python prints, beside the kernel files that it shows."""
    for block in blocks(page, "cpp"):
        if named := NAMED_FILE.match(block):
            Path(named[1]).write_text(block)
    Path("devkit").symlink_to(ROOT / "devkit")
    code = "\n".join(blocks(page, "python"))
    if "import torch" in code:
        pytest.importorskip("torch")
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.replace(f"{Path.cwd()}/", "")


@pytest.mark.parametrize("page", pages_with("python"))
def test_python(page):
    printed = run_python(page)
    for shown in blocks(page, "text"):
        if page == "README.md":  # It shows a part of what that page does.
            assert shown in blocks("docs/checker.md", "text")[0]
        else:
            assert shown in printed
    for picture in Path().glob("*.svg"):
        assert picture.read_text() == (ROOT / f"docs/timeline-{picture.name}").read_text()


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_cpp_that_no_example_runs_compiles(page):
    for block in blocks(page, "cpp"):
        if named := NAMED_FILE.match(block):
            assert named[1] in "".join(blocks(page, "python"))
        else:
            Path("run.cpp").write_text(f"{block}\nvoid run() {{}}\n")
            Kernel("run.cpp").run()


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands(page, monkeypatch):
    np.save("x.npy", np.ones((2, 8), np.float32))
    np.save("gamma.npy", np.ones(8, np.float32))
    script = "".join(blocks(page, "sh"))
    for command in re.findall(r"\bascops .*?(?= #| >|\)|$)", script, re.MULTILINE):
        arguments = shlex.split(command)[1:]
        with monkeypatch.context() as patch:
            if NOT_RUN.search(command):
                module = registry().commands.get(arguments[0]).module
                patch.setattr(importlib.import_module(module), "run", lambda args: 0)
            assert main(arguments) == 0, command


@pytest.mark.parametrize("page", pages_with("console"))
def test_transcripts(page, capsys):
    for block in blocks(page, "console"):
        command, _, shown = block.partition("\n")
        assert main(shlex.split(command)[2:]) == 0
        assert re.sub(r"\((avx512|neon|portable)\)", "(avx2)", capsys.readouterr().out) == shown


def test_the_case_table(capsys):
    Path("cases.csv").write_text(blocks("docs/testing.md", "csv")[0])
    assert main(["verify", "--table", "cases.csv"]) == 0
    assert "1 passed, 0 failed, 0 skipped" in capsys.readouterr().out


def test_the_gate(capsys):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    page = "docs/ownership.md"
    Path("ops/norm").mkdir(parents=True)
    shutil.copy(ROOT / "ops/norm/OWNERS", "ops/norm")
    Path("OWNERS_ALIASES").write_text(blocks(page, "yaml")[0])
    git("init")
    for message in ("base", "change"):
        Path("ops/norm/meson.build").write_text(message)
        git("add", "--all")
        git("commit", "--no-gpg-sign", "--message", message)
    review, head = blocks(page, "json")[0], git("rev-parse", "HEAD")
    shown = re.search("[0-9a-f]{40}", review)[0]
    Path("review.json").write_text(review.replace(shown, head))
    assert main(["gate", "--base", "HEAD^", "--review", "review.json"]) == 1
    quote = re.findall(r"^> ?(.*)$", PAGES[page], re.MULTILINE)
    assert capsys.readouterr().out.replace(head[:12], shown[:12]).splitlines() == quote


def test_the_operator_reference_is_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    page = runpy.run_path(ROOT / "tools/operator_reference.py")["page"]()
    assert page == PAGES["docs/operators.md"], "run python tools/operator_reference.py"


def test_the_table_of_platforms():
    for name in ("host", "ascend910b", "ascend950"):
        each = ascops.platform(name)
        row = re.search(rf"^\| `{name}` \|.*", PAGES["docs/architecture.md"], re.MULTILINE)[0]
        limits = {each.cores, each.ub_bytes, each.simt_ub_bytes, each.max_threads} - {0, 1}
        assert set(re.findall(r"\b\d[\d,]*\d\b", row)) == {f"{limit:,}" for limit in limits}
        cube = " | ".join(f"{n:,}" for n in (each.cube_cores, *ascops.CubeBytes.of(each)))
        assert f"| `{name}` | {cube} |" in PAGES["docs/architecture.md"]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", PAGES[page]):
        path = (ROOT / page).parent / file if file else ROOT / page
        if not path.exists() or (anchor and anchor not in anchors(path.read_text("utf-8"))):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]

"""What `ascops new` writes and refuses. tests/install/test_tutorial.py builds and runs it."""

import ast

import pytest

from ascops._cli import main


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "My Ops"
    assert main(["new", "MiddleOp", "--package", str(folder)]) == 0
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_package_stands_alone(package):
    assert 'name = "ascops-my-ops"' in (package / "pyproject.toml").read_text()
    assert (package / "sdk/include/kernel_operator.h").is_file()
    assert (package / ".gitignore").is_file()
    operator = snapshot(package / "src/ascops_my_ops/middle_op")
    assert sum(text.count(b"\n") for text in operator.values()) < 120


@pytest.mark.parametrize(
    "listed", ["[A, b.C()]", "[\n        A,  # é\n        b.C(),\n    ]", "[A,\n b.C()]"]
)
def test_operators_join_any_list_with_imports_in_order(package, listed):
    plugin = package / "src/ascops_my_ops/_plugin.py"
    head = plugin.read_text().partition("return ")[0]
    plugin.write_text(f"{head}return {listed}\n", encoding="utf-8-sig", newline="\r\n")
    for name in ("ZLast", "CTCLossV9"):
        assert main(["new", name, "--in", str(package)]) == 0
    tree = ast.parse(plugin.read_bytes())
    modules = [node.module.split(".")[1] for node in tree.body if isinstance(node, ast.ImportFrom)]
    assert modules == ["ctc_loss_v9", "z_last"]
    items = tree.body[-1].body[0].value.elts
    assert sorted(map(ast.unparse, items)) == ["A", "CTCLossV9()", "ZLast()", "b.C()"]


def test_an_operator_adds_only_its_own_files(package):
    before = snapshot(package)
    assert main(["new", "Other", "--in", str(package)]) == 0
    changed = {path for path, _ in snapshot(package).items() - before.items()}
    assert {path.parent.name for path in changed} == {"other", "tests"}


@pytest.mark.parametrize(
    ("name", "option", "where", "message"),
    [
        ("my_op", "--in", ".", "such as MyOp: it is 'my_op'"),
        ("../Up", "--package", "fresh", "such as MyOp"),
        ("Lambda", "--in", ".", "keyword"),
        ("MiddleOp", "--in", ".", "middle_op exists"),
        ("Other", "--in", "src", "is not one"),
        ("Other", "--package", ".", "new or empty folder"),
        ("Other", "--package", "ascops-devkit", "ascops_devkit is installed"),
    ],
)
def test_a_refusal_writes_nothing(package, capsys, name, option, where, message):
    before = snapshot(package)
    assert main(["new", name, option, str(package / where)]) == 2
    assert message in capsys.readouterr().err
    assert snapshot(package) == before


def test_a_package_that_cannot_be_extended_is_left_alone(package, capsys):
    (package / "src/ascops_my_ops/_plugin.py").write_text("")
    before = snapshot(package)
    assert main(["new", "Other", "--in", str(package)]) == 2
    assert "return [...]" in capsys.readouterr().err
    assert snapshot(package) == before


def test_the_headers_that_a_new_operator_replaces_are_kept(tmp_path):
    package = tmp_path / "signals"
    assert main(["new", "First", "--package", str(package)]) == 0
    header = package / "sdk/include/ascops/kernel.h"
    today = header.read_text()
    for name, aside in (("Second", "sdk.old"), ("Third", "sdk.old1")):
        header.write_text(f"// Changed before {name}.")
        assert main(["new", name, "--in", str(package)]) == 0
        assert header.read_text() == today
        kept = [path.read_text() for path in (package / aside).rglob("*.h")]
        assert kept == [f"// Changed before {name}."]

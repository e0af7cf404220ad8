"""The API check, on a plugin that is edited after its snapshot was taken."""

import pytest

SOURCE = "ops/toy/src/ascops_toy/__init__.py"
PACKAGE = """
import typing
import ascops
from ascops import Attr, Input, Output

__all__ = ["Box", "Made", "scale"]

def scale(x, factor=2, *, out=None): ...

class Box(ValueError):
    size: int
    def __init__(self, size): ...
    def open(self, wide): ...

@typing.final
class Made:
    def __init__(self, parts): ...

class Toy(ascops.Operator):
    '''y = x'''
    inputs = (Input("x", ["float32", "float16"]), Input("w", ["float32"], optional=True))
    outputs = (Output("y"),)
    attrs = (Attr("mode", str, default="a", choices=("a", "b")), Attr("n", int, minimum=1))
    def infer_shape(self, *inputs): ...
    def infer_dtype(self, *inputs): ...
    def tiling(self, *inputs): ...

@ascops.hookimpl
def ascops_operators():
    return [Toy()]
"""
FILES = {
    SOURCE: PACKAGE,
    "ops/toy/pyproject.toml": "",
    "ops/toy/src/toy-1.dist-info/METADATA": "Name: toy\nVersion: 1\n",
    "ops/toy/src/toy-1.dist-info/entry_points.txt": "[ascops]\ntoy = ascops_toy\n",
}


@pytest.fixture
def check(tool, tmp_path):
    path = str(tmp_path / "ops/toy/src")
    assert tool("api.py", "--update", files=FILES, PYTHONPATH=path).returncode == 0

    def run(edits):
        source = PACKAGE
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        return tool("api.py", files={SOURCE: source}, PYTHONPATH=path)

    return run


def test_an_unchanged_package_passes(check):
    result = check({})
    assert (result.returncode, result.stdout) == (0, "ops/toy/api.json: compatible\n")


def test_additions_and_relaxations_pass(check):
    result = check(
        {
            '"scale"]': '"scale", "Toy"]',
            "*, out=None": "out=None, fast=False",
            "wide)": "wide=True)",
            "self, parts": "self, other, more",
            '"float16"]': '"float16", "bfloat16"]',
            "optional=True))": 'optional=True), Input("b", ["float32"], optional=True))',
            '"b"))': '"b", "c"))',
            "minimum=1)": 'minimum=0, default=1), Attr("k", int, default=0)',
        }
    )
    assert result.returncode == 0, result.stdout
    assert "record the additions" in result.stdout


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (
            {', "scale"]': "]", "size: int": "", "[Toy()]": "[]"},
            [
                "ascops_toy.Box.size was removed",
                "ascops_toy.scale was removed",
                "operator Toy was removed",
            ],
        ),
        (
            {"factor=2, *, out": "*, factor=3, to", "wide)": "wide, far)", "self, size": "self"},
            [
                "ascops_toy.Box(size) was removed",
                "ascops_toy.scale(factor): position was 1 and is now unset",
                "ascops_toy.scale(factor): default was 2 and is now 3",
                "ascops_toy.scale(out) was removed",
                "ascops_toy.Box.open(far) is new and required",
            ],
        ),
        (
            {
                "(ValueError)": "(Exception)",
                ', "float16"': "",
                ", optional=True": "",
                '("y"),': '("y"), Output("z")',
                '("a", "b")': '("a",)',
                "minimum=1": "minimum=2",
            },
            [
                "ascops_toy.Box: bases was ['ValueError', 'Exception', 'BaseException'] "
                "and is now ['Exception', 'BaseException']",
                "operator Toy(input x): dtypes was ['float32', 'float16'] and is now ['float32']",
                "operator Toy(input w): required was unset and is now True",
                "operator Toy(attr mode): choices was ['a', 'b'] and is now ['a']",
                "operator Toy(attr n): minimum was 1 and is now 2",
                "operator Toy(output z) is new and required",
            ],
        ),
    ],
)
def test_each_break_is_named(check, edits, expected):
    result = check(edits)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:-1] == [f"ops/toy/api.json: {line}" for line in expected]


def test_a_missing_snapshot_fails(check, tmp_path):
    (tmp_path / "ops/toy/api.json").unlink()
    result = check({})
    assert result.returncode == 1
    assert "ops/toy/api.json: must be a readable snapshot" in result.stdout

"""The commands, given damaged files, a disk that fills, and outputs that are their inputs."""

import contextlib
import json
import resource
import struct
from pathlib import Path

import numpy as np
import pytest

from ascops._cli import main
from ascops._registry import registry

TIMINGS = [
    {"contender": name, "outputs": "fresh", "seconds": 1, "method": None}
    for name in ("ascops", "peer")
]
CASE = {"operator": "Op", "case": "one", "threads": 1, "streaming": False, "bytes_moved": 1}
SAVED = {
    "machine": "any",
    "versions": {},
    "cases": [CASE | {"timings": TIMINGS, "missing": {}, "problems": {}}],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.ones((3, 64), np.float32))
    np.save("g.npy", np.ones(64, np.float32))
    Path("saved.json").write_text(json.dumps(SAVED))


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@contextlib.contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "line",
    [
        "run RmsNorm x.npy g.npy -o x.npy",
        "run RmsNorm x.npy gamma=g.npy -o ./g.npy",
        "run RmsNorm x.npy g.npy -o link",
        "run RmsNorm RmsNorm.npz g.npy",
        "trace RmsNorm x.svg g.npy -o x",
        "trace RmsNorm x=x.svg gamma=g.npy -o x",
        "bench --load x.svg --plot x.svg",
    ],
)
def test_an_input_is_never_written(line, capsys):
    Path("link").symlink_to("x.npy")
    for name in ("RmsNorm.npz", "x.svg"):
        Path(name).write_bytes(Path("x.npy").read_bytes())
    before = snapshot()
    assert main(line.split()) == 2
    assert "must not name an input" in capsys.readouterr().err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("earlier", "then"),
    [
        (["run", "RmsNorm", "x.npy", "g.npy"], None),
        (["trace", "RmsNorm", "x.npy", "g.npy"], None),
        (["bench", "--load", "saved.json", "--plot", "plot.svg"], None),
        (["new", "First", "--package", "one"], ["new", "Second", "--in", "one"]),
        (["list"], ["new", "First", "--package", "in/two"]),
    ],
    ids=["run", "trace", "bench", "new-in", "new-package"],
)
def test_a_write_that_fails_midway_changes_nothing(earlier, then, capsys):
    assert main(earlier) == 0
    before = snapshot()
    with files_of_at_most(500):
        status = main(then or earlier)
    assert status == 2
    assert "File too large" in capsys.readouterr().err
    assert snapshot() == before


@pytest.mark.parametrize("command", ["run", "trace"])
@pytest.mark.parametrize(
    ("descr", "shape"),
    [
        ("'<f4'", f"({2**70},)"),
        ("'<f4'", f"(0, {2**70})"),
        ("'<f4'", f"({2**63},)"),
        ("'<f4'", f"({2**62}, {2**62})"),
        ("'<f4'", f"({2**50},)"),
        ("'<f4'", "(-2, 3)"),
        ("'<f4'", "(3,"),
        ("'<f4'", "{[]: 1}"),
        ("'<f4'", "-" * 9000 + "1"),
        ("()", "(3,)"),
        (f"'V{2**70}'", "(3,)"),
        ("'O'", "(3,)"),
    ],
    ids=range(12),
)
def test_a_damaged_header_is_bad_input(command, descr, shape, capsys):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header))
    Path("x.npy").write_bytes(start + header + bytes(16))
    assert main([command, "RmsNorm", "x.npy", "g.npy"]) == 2
    assert "cannot read x.npy as a .npy file" in capsys.readouterr().err


@pytest.mark.parametrize(
    "value", ["{[]:1}", "-" * 9000 + "1", "[" + "1," * 300 + "]"], ids=range(3)
)
def test_a_strange_value_is_refused_by_its_name(value, capsys):
    assert main(["run", "RmsNorm", "x.npy", "g.npy", f"epsilon={value}"]) == 2
    assert "[RmsNorm] epsilon must" in capsys.readouterr().err


def test_an_empty_input_of_absurd_sizes_is_refused(capsys):
    assert main(["trace", "RmsNorm", "float32[0,999999999999,999999999999]", "g.npy"]) == 2
    assert "999999999999" in capsys.readouterr().err


def test_each_command_takes_json(capsys):
    for command in registry().commands.all():
        with pytest.raises(SystemExit):
            main([command.name, "--help"])
        assert "--json" in capsys.readouterr().out, command.name
    assert main(["new", "First", "--package", "one", "--json"]) == 0
    assert "one/meson.build" in json.loads(capsys.readouterr().out)["wrote"]

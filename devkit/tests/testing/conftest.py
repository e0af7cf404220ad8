import importlib
from pathlib import Path

import pytest

import ascops
from ascops import _cli, _registry


@pytest.fixture
def site(tmp_path):
    """The folders that hold the plugin `toy_ops`, as pip would have installed it."""
    info = tmp_path / "toy_ops-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-ops\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ascops]\ntoy = toy_ops\n")
    return [str(Path(__file__).parent), str(tmp_path)]


@pytest.fixture
def shift(site, monkeypatch):
    """The toy operator, with its back end current."""
    for folder in site:
        monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(_registry, "_registry", None)
    with ascops.using("toy"):
        yield ascops.get("Shift")


@pytest.fixture
def inject(shift, monkeypatch):
    """Takes a function of the plan and the arrays, which runs after the toy kernel."""
    return lambda fault: monkeypatch.setattr(importlib.import_module("toy_ops").Toy, "fault", fault)


@pytest.fixture
def cli(shift, capsys):
    """Runs `ascops verify`, and gives its status and all that it printed."""

    def run(*arguments):
        status = _cli.main(["verify", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run

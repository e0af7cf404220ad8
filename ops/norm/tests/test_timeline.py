"""On a model of each chip, the kernels fill every core and copy while they compute."""

import dataclasses
import json

import numpy as np
import pytest

import ascops
from ascops._cli import main
from ascops_devkit.trace import Costs, trace

CALIBRATIONS = (Costs(), Costs(repeat_ns=8), Costs(copy_ns=500), Costs(core_bytes_per_ns=10))


def half(*shape):
    return np.ones(shape, np.float16)


def floats(*shape):
    return np.ones(shape, np.float32)


def batch_norm(format, *shape):
    parameters = floats(4, shape[format.index("C")])
    return "BNInfer", (half(*shape), *parameters), {"epsilon": 1e-5, "format": format}


ROWS = half(64, 4096)
CASES = {
    "whole rows": ("RmsNorm", (ROWS, half(4096)), {}),
    "short rows": ("RmsNorm", (half(4096, 128), half(128)), {}),
    "sum": ("AddRmsNorm", (ROWS, ROWS, half(4096)), {}),
    "gradient": ("RmsNormGrad", (ROWS, ROWS, floats(64), half(4096)), {}),
    "cast": ("Cast", (floats(512, 1024),), {"dst_type": "bfloat16"}),
    "planes": batch_norm("NCHW", 2, 32, 56, 56),
    "short planes": batch_norm("NCHW", 16, 512, 7, 7),
    "channels last": batch_norm("NHWC", 2, 56, 56, 64),
}


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("case", CASES)
def test_copies_overlap_computing(case, chip):
    name, inputs, attrs = CASES[case]
    # Few cores give each a realistic share of a small input.
    platform = dataclasses.replace(ascops.platform(chip), cores=2)
    timeline = trace(ascops.get(name), *inputs, platform=platform, **attrs)
    for costs in CALIBRATIONS:
        launch = timeline.under(costs).launches[0]
        assert max(launch.busy.values()) > 0.85, f"no pipe is kept busy at {costs}:\n{launch}"
        assert launch.overlap > 0.8, f"at {costs}:\n{launch}"


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("name", ["RmsNorm", "AddRmsNorm", "RmsNormGrad", "Cast", "BNInfer"])
def test_the_example_leaves_no_core_idle(name, chip):
    inputs, attrs = ascops.get(name).example()
    plan = ascops.get(name).tiling(*inputs, platform=chip, **attrs)
    assert plan.launches[0].cores == ascops.platform(chip).cores


def test_small_pieces_are_copied_many_at_a_time():
    """Then the start of a copy can be slow, and still not matter."""
    one_core = dataclasses.replace(ascops.platform("ascend950"), cores=1)
    name, inputs, attrs = batch_norm("NCHW", 1, 128, 7, 7)
    planes = trace(ascops.get(name), *inputs, platform=one_core, **attrs)
    x = half(2048, 128)
    parts = trace(ascops.get("RmsNormGrad"), x, x, floats(2048), half(128))
    for timeline in (planes, parts):
        assert timeline.under(Costs(copy_ns=1e6)).launches[-1].estimated_us < 10_000


def test_the_command_takes_files_and_shapes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("gamma.npy", half(4096))
    arguments = ["trace", "rms_norm", "gamma=gamma.npy", "epsilon=1e-5"]
    assert main([*arguments, "float16[8,4096]", "--platform", "ascend910b", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    (launch,) = report["launches"]
    assert (launch["cores"], launch["cores_available"]) == (8, 48)
    assert launch["bytes_written"] == 8 * 4096 * 2 + 8 * 4
    assert "uncalibrated" in report["note"]
    assert (tmp_path / "RmsNorm.svg").is_file()

    assert main([*arguments, "x=float16[8,4096]", "-o", "mine"]) == 0
    assert "8 of 64" in capsys.readouterr().out
    assert (tmp_path / "mine.trace.json").is_file()


def test_the_command_traces_the_example_with_one_buffer(tmp_path, capsys):
    assert main(["trace", "Cast", "--buffers", "1", "--json", "-o", str(tmp_path / "t")]) == 0
    (launch,) = json.loads(capsys.readouterr().out)["launches"]
    assert (launch["bytes_read"], launch["overlap"]) == (4 * 512 * 1024, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["float16[8,-1]", "float16[8]"], "a shape must be sizes"),
        (["float17[8]", "float16[8]"], "float17"),
        (["float16[99999,99999]", "float16[8]"], "at most 1 GiB"),
        (["float16[8,9]", "float16[8]"], "gamma must match"),
        (["--platform", "host"], "platform must be a chip"),
        (["--buffers", "0"], "buffers must be an int from 1 to 4"),
        (["-o", "missing/t"], "in a folder that exists"),
    ],
)
def test_the_command_refuses_bad_input(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["trace", "RmsNorm", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

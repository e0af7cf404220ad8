"""The sizes and tilings that host code is given are those that kernels then need."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import CheckedBackend, load_project, program
from ascops_devkit._sdk import INCLUDE

HERE = Path(__file__).resolve().parent
TOLD = """\
GetSinMaxMinTmpSize 4032 256
GetLogMaxMinTmpSize 0 0
GetFloorMaxMinTmpSize 0 0
GetRoundMaxMinTmpSize 2016 256
GetPowerMaxMinTmpSize 2016 256
GetReduceSumMaxMinTmpSize 32 32
GetSortMaxMinTmpSize 4096 4096
GetErfTmpBufferFactorSize 1 0
LayerNorm 2 4 64 60
DeepNorm 2 4 64 60
RmsNorm 2 4 64 60
LogSoftMax 8 64
IsBasicBlock 1 0
BatchNorm 2 256
GroupNorm 2 6 27 3 2 32
Pad 5 16 14
"""


def test_what_a_program_is_told(tmp_path):
    devkit = Path(program.__file__).resolve().parents[1]
    folders = [devkit / "program/include", devkit / "project/host/include", INCLUDE]
    options = ["-std=c++17", *(f"-I{each}" for each in folders), "-o", tmp_path / "host"]
    subprocess.run(["c++", *options, HERE / "kernels/host.cpp"], check=True)
    assert subprocess.check_output([tmp_path / "host"], text=True) == TOLD


def test_a_project_that_asks_has_just_enough():
    squash = load_project(HERE / "project")
    x = np.random.default_rng(0).normal(size=(2, 3, 40)).astype("f4")
    powers = np.exp(np.tanh(x))
    with ascops.using(CheckedBackend(strict=True), "ascend910b"):
        np.testing.assert_allclose(squash(x)[0], powers / powers.sum(-1, keepdims=True), 1e-6)
        with pytest.raises(ascops.KernelError, match="Tanh needs at least 256 bytes"):
            squash(x, short_by=32)

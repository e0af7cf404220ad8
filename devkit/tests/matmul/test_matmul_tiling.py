"""Host code is given valid tilings, and a project passes one to its kernel."""

import itertools
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import ascops
from ascops_devkit import CheckedBackend, load_project, program
from ascops_devkit._sdk import INCLUDE

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def chooser(tmp_path_factory):
    devkit, path = Path(program.__file__).resolve().parents[1], tmp_path_factory.mktemp("t") / "ask"
    folders = [devkit / "program/include", devkit / "project/host/include", INCLUDE]
    options = ["-std=c++17", *(f"-I{each}" for each in folders), "-o", path]
    subprocess.run(["c++", *options, HERE / "kernels/tilings.cpp"], check=True)
    return path


@pytest.fixture
def ask(chooser, tiling_fields):
    def tilings(*requests):
        lines = "".join(" ".join(map(str, each)) + "\n" for each in requests)
        done = subprocess.run([chooser], input=lines, capture_output=True, text=True, check=True)
        return [
            SimpleNamespace(**dict(zip(tiling_fields, map(int, line.split()), strict=True)))
            for line in done.stdout.splitlines()
            if line
        ], done.stderr

    return tilings


def test_every_tiling_meets_the_documented_rules(ask):
    shapes = np.exp(np.random.default_rng(0).uniform(0, 11, (40, 3))).astype(int)
    requests = [
        (arch, size, *shape, cores, bias, splits_k, -1, -1, l1)
        for shape, arch, size, (cores, splits_k), (bias, l1) in itertools.product(
            shapes, (2201, 3510), (1, 2, 4), ((1, 0), (24, 0), (7, 1)), ((0, -1), (1, 20000))
        )
    ]
    tilings, _ = ask(*requests)
    for (arch, size, m, n, k, cores, bias, splits_k, *_, l1), t in zip(
        requests, tilings, strict=True
    ):
        shares = -(-m // t.singleCoreM) * -(-n // t.singleCoreN) * -(-k // t.singleCoreK)
        assert (t.M, t.N, t.Ka, t.Kb, t.isBias, t.usedCoreNum) == (m, n, k, k, bias, shares)
        assert shares <= cores
        assert t.singleCoreM <= m
        assert t.singleCoreN <= n
        assert splits_k or t.singleCoreK == k
        assert t.baseM % 16 == t.baseN % 16 == t.baseK % max(16, 32 // size) == 0
        a, b = t.baseM * t.baseK * size, t.baseN * t.baseK * size
        assert 0 < a * t.dbL0A <= 65536
        assert 0 < b * t.dbL0B <= 65536
        assert 0 < 4 * t.baseM * t.baseN * t.dbL0C <= (131072 if arch == 2201 else 262144)
        assert 4 * t.baseN * bias <= 1024
        assert t.depthA1 / (t.stepM * t.stepKa) in (1, 2)
        assert t.depthB1 / (t.stepN * t.stepKb) in (1, 2)
        assert a * t.depthA1 + b * t.depthB1 + 4 * t.baseN * bias <= (524288 if l1 < 0 else l1)


def test_shares_are_even_and_a_fixed_tile_is_kept(ask):
    (even, fixed, deep), _ = ask(
        (2201, 2, 1024, 2048, 512, 8, 0, 0, -1, -1, -1),
        (2201, 2, 1000, 700, 512, 2, 0, 0, 80, 64, -1),
        (2201, 2, 16, 16, 1024, 4, 0, 1, -1, -1, -1),
    )
    assert (even.usedCoreNum, even.singleCoreM, even.singleCoreN) == (8, 512, 512)
    assert (even.baseM, even.baseN, even.baseK) == (128, 256, 64)
    assert (fixed.baseM, fixed.baseN) == (80, 64)
    assert (deep.usedCoreNum, deep.singleCoreK) == (4, 256)


def test_a_refusal_says_why(ask):
    tilings, said = ask(
        (2201, 2, 512, 512, 64, 1, 0, 0, 256, 256, -1),
        (2201, 2, 12, 512, 64, 1, 0, 0, 32, -1, -1),
        (2201, 2, 0, 512, 64, 1, 0, 0, -1, -1, -1),
        (2201, 2, 512, 512, 64, 1, 0, 0, -1, -1, 1000),
    )
    assert not tilings
    assert [line.removeprefix("MatmulApi Tiling: ") for line in said.splitlines()] == [
        "baseM x baseN does not fit L0C",
        "SetFixSplit's tile is larger than a core's share",
        "it needs SetOrgShape or SetShape",
        "the base tiles do not fit L1",
    ]


def test_a_project_has_a_tiling_among_its_fields():
    rng = np.random.default_rng(0)
    x, w = (rng.integers(-3, 4, shape).astype("f2") for shape in ((150, 70), (70, 33)))
    with ascops.using(CheckedBackend(strict=True), "ascend910b"):
        np.testing.assert_array_equal(load_project(HERE / "project")(x, w)[0], x.astype("f4") @ w)

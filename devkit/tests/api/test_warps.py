"""Warp calls against models of them. kernels/warps.cpp numbers the cases."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

KERNEL = Kernel(Path(__file__).with_name("kernels") / "warps.cpp")
X = np.random.default_rng(0).integers(-20, 20, (2, 32), np.int32)
LANES = np.arange(32)
ALL = 2**32 - 1


def run(which, n=0, width=32, present=ALL, **options):
    x = X.copy()
    KERNEL.run(x, which, n, width, present, **options)
    return x


def mask_of(lanes):
    return (lanes << LANES).sum(-1, keepdims=True).astype(np.int32)


@pytest.mark.parametrize("which", range(8))
@pytest.mark.parametrize(("n", "width"), [(0, 32), (5, 32), (31, 32), (3, 8), (9, 8), (16, 2)])
def test_shuffles(which, n, width):
    first = LANES // width * width
    source = [first + n % width, LANES - n, LANES + n, LANES ^ n][which % 4]
    inside = (source < first + width) & (source >= (0 if which % 4 == 3 else first))
    np.testing.assert_array_equal(run(which, n, width), X[:, np.where(inside, source, LANES)])


@pytest.mark.parametrize("which", range(8, 22))
@pytest.mark.parametrize("present", [ALL, 0x80F0_0A12])
@pytest.mark.parametrize("n", [-21, 3, 20])
def test_reductions_and_votes_take_the_active_lanes(which, present, n):
    active = present >> LANES & 1 > 0
    x = X[:, active]
    models = [x.sum(1), x.max(1), x.min(1), mask_of((n < X) & active)]
    models += [(x > n).all(1), (x > n).any(1), mask_of(active)]
    expected = np.where(active, models[(which - 8) % 7].reshape(-1, 1), X)
    np.testing.assert_array_equal(run(which, n, present=present), expected)


def test_lane_ids():
    assert (run(22) == LANES).all()
    for which, holds in enumerate([np.equal, np.less, np.less_equal, np.greater, np.greater_equal]):
        assert (run(23 + which) == mask_of(holds(LANES, LANES[:, None])).T).all()


def test_an_inactive_lane_gives_all_ones():
    assert run(2, n=1, present=0b11)[0, :2].tolist() == [X[0, 1], -1]


@pytest.mark.parametrize("compiler", ["c++", "clang++"])
def test_lanes_split_and_come_together_as_the_source_says(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    monkeypatch.setenv("CXX", compiler)
    taken = X > 0
    count = taken.sum(1, keepdims=True)
    laps = np.maximum(X, 1)
    expected = {
        28: mask_of(taken),
        29: count * count,
        30: 96 + taken * 300 * count,
        31: 96,
        32: 32_000 + np.cumsum(32 - LANES) - 32,
        33: 320_000 + np.minimum(laps[:, :, None], laps[:, None, :]).sum(2),
    }
    for which, values in expected.items():
        np.testing.assert_array_equal(run(which), np.broadcast_to(values, X.shape), str(which))


def test_a_bad_width_is_a_finding():
    with pytest.raises(ascops.KernelError, match=r"(?s)power of two.*asc_shfl\(x, n, width\)"):
        run(0, width=6)


def test_the_host_has_no_warps():
    with pytest.raises(ascops.KernelError, match="asc_reduce_add needs a warp"):
        run(8, platform="host")

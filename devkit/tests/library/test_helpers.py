"""The helpers below the drivers, which only hand-written kernels call."""

from pathlib import Path

import numpy as np
import pytest

from ascops.tiling import row_sum_bytes, tile_bytes
from ascops_devkit import Kernel
from ascops_devkit.trace import trace

KERNEL = Kernel(Path(__file__).with_name("doubling.cpp"), auto_sync=False)


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
@pytest.mark.parametrize(("count", "tile"), [(150, 64), (250, 64), (250, 128)])
def test_a_walk_with_a_sum(chip, count, tile):
    x, y, total = np.arange(250, dtype="f2"), np.zeros(count, "f2"), np.zeros(1, "f4")
    KERNEL.run(x, y, total, count, x.size, tile, platform=chip, strict=True)
    assert y.tolist() == list(range(0, 2 * count, 2))
    assert total[0] == sum(each**2 for each in range(count))


def test_their_ub_is_as_tiling_counts_it():
    x, total = np.ones(256, "f2"), np.zeros(1, "f4")
    (launch,) = trace(KERNEL, x, x.copy(), total, 256, 256, 128).launches
    queues = 2 * tile_bytes(x.dtype, 128, 2) + tile_bytes(total.dtype, 1, 1)
    assert launch.ub_bytes == queues + row_sum_bytes(128)

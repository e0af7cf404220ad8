"""Flags between cores, copies of slices, and the debugging calls on pointers and registers."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

TURNS = Kernel(Path(__file__).with_name("kernels") / "turns.cpp")
NOTHING, FLAGS, WRONG_EVENT, IN_TURN, CACHED, NEVER_SET = range(6)


def chain(way):
    sums = np.zeros((2, 4, 8), np.int32)
    TURNS.run(sums, np.zeros(64, np.int32), 0, way, blocks=4, strict=True)
    return sums[..., 0].tolist()


@pytest.mark.parametrize(("way", "step"), [(FLAGS, -1), (IN_TURN, 1), (CACHED, -1)])
def test_a_flag_orders_cores(way, step):
    assert chain(way) == [[1, 2, 3, 4][::step], [11, 12, 13, 14][::step]]


@pytest.mark.parametrize(
    ("way", "kind"), [(NOTHING, "core-race"), (WRONG_EVENT, "hang"), (NEVER_SET, "hang")]
)
def test_a_missing_flag_is_found(way, kind):
    with pytest.raises(ascops.KernelError) as error:
        chain(way)
    assert {each.kind for each in error.value.findings} == {kind}


def test_slices_and_dumps_of_pointers(capfd):
    x, y = np.arange(200, dtype=np.int32).reshape(5, 40), np.zeros((5, 40), np.int32)
    TURNS.run(x, y, 1, 23, strict=True)
    picked = np.zeros((5, 40), bool)
    picked[1::3, 3:11] = picked[1::3, 16:24] = True
    np.testing.assert_array_equal(y, x * picked)
    dumps = "DumpTensor 1 on core 0: [7, 8]\nDumpTensor 2 on core 0: [63, 163]\n"
    assert capfd.readouterr().out == dumps
    for end, message in [(24, "no whole number of slices"), (36, "the destination's slices")]:
        with pytest.raises(ascops.KernelError, match=message):
            TURNS.run(x, y, 1, end)


def test_the_size_of_ub_dumps_of_registers_and_a_trap(capfd):
    with pytest.raises(ascops.KernelError, match="the kernel calls __trap"):
        TURNS.run(None, None, 2, 0)
    dumps = ["DumpTensor 3 on core 0: [?]", "DumpTensor 4 on core 0: [1.5, 1.5]"]
    assert capfd.readouterr().out.splitlines() == [str(248 << 10), *dumps]
    with pytest.raises(ascops.KernelError, match="ascend910b has no GetRuntimeUBSize"):
        TURNS.run(None, None, 2, 0, platform="ascend910b")

"""The arrays of `Kernel.run` have the padding of a chip's allocations."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

KERNEL = Kernel(Path(__file__).with_name("kernels") / "padding.cpp")
CHIPS = pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])


def five(*, writeable=True):
    x = np.arange(5, dtype=np.float32)
    x.flags.writeable = writeable
    return x


@CHIPS
@pytest.mark.parametrize("writeable", [True, False])
def test_padding_that_is_read_and_dropped_is_clean(chip, writeable):
    y = np.empty(5, np.float32)
    KERNEL.run(five(writeable=writeable), y, 8, 0, 5, platform=chip, outputs=[y], strict=True)
    assert y.tolist() == [1, 2, 3, 4, 5]


@CHIPS
@pytest.mark.parametrize("listed", [True, False])
def test_padding_that_reaches_an_argument_names_the_read(chip, listed):
    x, y = five(writeable=listed), np.zeros(1, np.float32)
    with pytest.raises(
        ascops.KernelError, match="padding after the 20 bytes of argument 1"
    ) as caught:
        KERNEL.run(x, y, 8, 6, 1, platform=chip, outputs=[y] * listed)
    (finding,) = caught.value.findings
    read, _ = finding.accesses
    assert (finding.kind, read.action) == ("undefined-value", "DataCopy reads")
    assert read.lines[0].text.startswith("DataCopy(tile")
    KERNEL.run(x, y, 8, 5, 1, platform=chip, outputs=[y] * listed)
    assert y[0] == 10


@CHIPS
def test_written_padding_is_a_warning_and_spares_the_neighbour(chip):
    whole = np.zeros(8, np.float32)
    with pytest.warns(ascops.KernelWarning) as caught:
        KERNEL.run(five(), whole[:5], 8, 0, 8, platform=chip)
    (finding,) = caught[0].message.findings
    assert (finding.kind, finding.bytes) == ("padding", range(20, 32))
    assert whole.tolist() == [1, 2, 3, 4, 5, 0, 0, 0]


@pytest.mark.parametrize(("chip", "fits"), [("ascend910b", 16), ("ascend950", 8), ("host", 0)])
def test_the_allocation_ends_where_the_chips_does(chip, fits):
    if fits:
        KERNEL.run(five(), five(), fits, 0, 5, platform=chip)
    with pytest.raises(ascops.KernelError, match="out-of-buffer: DataCopy reads outside"):
        KERNEL.run(five(), five(), fits + 8, 0, 5, platform=chip)


@CHIPS
def test_a_strided_input_keeps_its_gaps_when_its_padding_is_read(chip, monkeypatch):
    # Only an operator's padded plan can pass such an array.
    monkeypatch.setattr("ascops_devkit.checker._kernel._check_apart", lambda arrays: None)
    x, y = np.arange(12, dtype=np.float32).reshape(2, 6)[:, :3], np.zeros(1, np.float32)
    x.flags.writeable = False
    KERNEL.run(x, y, 16, 3, 1, platform=chip, outputs=[y], strict=True)
    assert y[0] == 3
    with pytest.raises(ascops.KernelError, match="between a strided array's elements"):
        KERNEL.run(x, y, 16, 4, 1, platform=chip, outputs=[y])

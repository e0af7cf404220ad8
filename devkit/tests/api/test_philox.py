"""PhiloxRandom under the checker. The words are Random123's known answers."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

KERNEL = Kernel(Path(__file__).with_name("kernels") / "philox.cpp", auto_sync=False)


def run(stride=8, count=32, **options):
    y = np.empty((4, 32), np.uint32)
    KERNEL.run(y, stride, count, outputs=[y], **options)
    return y


def test_every_form():
    plain, strided, floats, seven = run()
    assert plain[:4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert seven[:4].tolist() == [0x5F6FB709, 0x0D893F64, 0x4F121F81, 0x4F730A48]
    np.testing.assert_array_equal(strided.reshape(2, 4, 4).swapaxes(0, 1).ravel(), plain)
    # As the example in the call's documents prints them.
    np.testing.assert_allclose(floats.view("f4")[:3], [0.31179297, 0.8263413, 0.6849456], 1e-7)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"stride": 6}, "parameter"),
        ({"count": 40}, "out-of-tensor"),
        ({"count": 24}, "undefined-value"),
        ({"platform": "ascend910b"}, "unsupported"),
    ],
)
def test_findings(change, kind):
    with pytest.raises(ascops.KernelError, match=f"(?s){kind}: .*(Philox|DataCopy)"):
        run(**change)

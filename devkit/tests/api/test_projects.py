import struct
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

SOURCE = Path(__file__).parent / "kernels" / "projects.cpp"

pytestmark = pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])


def kernel(entry, dtype="float", **options):
    return Kernel(SOURCE, entry, defines={"DTYPE_X": dtype}, **options)


def tiling(x):
    return struct.pack("<2I3f", *x.shape, 0.5, 2, 3)


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("f4")


@pytest.mark.parametrize(("name", "dtype"), [("float", "f4"), ("half", "f2")])
@pytest.mark.parametrize("columns", [1, 37, 64])
@pytest.mark.parametrize("key", [10, 21])
def test_softmax(chip, name, dtype, columns, key):
    x = normal(53, columns).astype(dtype)
    y, e = np.empty_like(x), np.exp(x.astype("f8"))
    softmax = kernel("softmax", name, auto_sync=False)
    softmax.run(x, y, None, tiling(x), blocks=3, platform=chip, outputs=[y], tiling_key=key)
    expected = e / e.sum(1, keepdims=True)
    np.testing.assert_allclose(
        y, expected if key == 10 else np.log(expected), 4 * np.finfo(dtype).eps
    )


@pytest.mark.parametrize("columns", [3, 129, 700])
def test_sum_across_cores(chip, columns):
    x, y = normal(5, columns), np.empty(1, "f4")
    kernel("hinge_sum<1>").run(x, y, None, tiling(x), blocks=5, platform=chip, outputs=[y])
    np.testing.assert_allclose(y, 3 * x[x > 0.5].sum(dtype="f8"), 1e-6)


def test_tensors_at_addresses(chip):
    x, y, quantize = 60 * normal(5, 256), np.empty((5, 256), "i1"), kernel("quantize")
    quantize.run(x, y, 5, 4096, platform=chip, outputs=[y])
    np.testing.assert_array_equal(y, np.clip(np.rint(x), -128, 127))
    for address, kind in (2048, "missing-sync"), (4100, "misaligned"), (1 << 18, "ub-exhausted"):
        with pytest.raises(ascops.KernelError) as caught:
            quantize.run(x, y, 5, address, platform=chip)
        assert {each.kind for each in caught.value.findings} == {kind}

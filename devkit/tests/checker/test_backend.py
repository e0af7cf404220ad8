"""The checked back end, on a small operator that can be told to break."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops.tiling import tile_bytes

SOURCE = ascops.KernelSource(Path(__file__).with_name("kernels") / "scale.cpp", "scale.cpp")
FAULTS = (
    "none",
    "read_gap",
    "write_input",
    "skip_row",
    "drop_barrier",
    "declare_too_little",
    "overread",
)


class Scale(ascops.Operator):
    inputs = (ascops.Input("x", ["float32"]),)
    outputs = (ascops.Output("y", may_be="x"),)
    attrs = (ascops.Attr("fault", str, default="none"),)

    def infer_shape(self, x):
        return (x,)

    def infer_dtype(self, x):
        return (x,)

    def reads_strided(self, x):
        return ("x",)

    def tiling(self, x, *, platform, fault):
        rows, cols = x.shape
        stride = x.strides[0] if x.strides else cols
        tiling = {"rows": rows, "cols": cols, "stride": stride, "fault": FAULTS.index(fault)}
        ub_bytes = 2 * tile_bytes(x.dtype, cols, 2) - (fault == "declare_too_little")
        launches = (
            SOURCE.launch("stage", (), tiling, cores=3, ub_bytes=ub_bytes),
            SOURCE.launch("finish", (), tiling, cores=1, ub_bytes=ub_bytes),
        )
        return ascops.Plan("staged", launches, workspace_bytes=x.nbytes)


def strided():
    return np.arange(7 * 32, dtype=np.float32).reshape(7, 32)[:, :16]


@pytest.mark.parametrize("platform", [None, "ascend910b", "host"])
def test_workspace_lives_across_launches(platform):
    with ascops.using(backend="checked", platform=platform) as target:
        (y,) = Scale()(strided())
    assert target.platform.name == (platform or "ascend950")
    np.testing.assert_array_equal(y, 2 * strided())


def test_output_may_be_the_input():
    x = strided().copy()
    with ascops.using(backend="checked"):
        Scale()(x, out=(x,))
    np.testing.assert_array_equal(x, 2 * strided())


@pytest.mark.parametrize(
    ("fault", "kind", "says"),
    [
        ("read_gap", "undefined-value", "between a strided array's elements"),
        ("overread", "out-of-buffer", "reads outside x"),  # A plan's arrays have no padding.
        ("write_input", "read-only", "writes x"),
        ("skip_row", "unwritten-output", "64 bytes of y"),
        ("drop_barrier", "missing-sync", "PipeBarrier<PIPE_V>"),
        ("declare_too_little", "ub-exhausted", "256 bytes of UB, and the launch declared 255"),
    ],
)
def test_fault_leaves_the_arrays_alone(fault, kind, says):
    x, y = strided(), np.zeros((7, 16), np.float32)
    with ascops.using("checked", "ascend910b"), pytest.raises(ascops.KernelError) as caught:
        Scale()(x, out=(y,), fault=fault)
    assert {each.kind for each in caught.value.findings} == {kind}
    assert str(caught.value).startswith("[Scale] the checker found")
    assert says in str(caught.value)
    np.testing.assert_array_equal(x, strided())
    assert not y.any()

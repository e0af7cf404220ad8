"""Plans made of other operators' plans, and their scratch tensors, under the checker."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import Plan, TensorDesc

SOURCE = ascops.KernelSource(Path(__file__).with_name("kernels") / "scale.cpp", "scale.cpp")
X = np.arange(48, dtype=np.float32).reshape(3, 16)


def launch(entry, rows):
    tiling = {"rows": rows, "cols": 16, "stride": 16, "fault": 0}
    return SOURCE.launch(entry, (), tiling, cores=1, ub_bytes=256)


class Double(ascops.Operator):
    inputs = (ascops.Input("x", ["float32"]),)
    outputs = (ascops.Output("y"),)
    attrs = (
        ascops.Attr("room", int, default=3),
        ascops.Attr("written", int, default=3),
        ascops.Attr("read", str, default="first"),
    )

    def infer_shape(self, x):
        return (x,)

    def infer_dtype(self, x):
        return (x,)

    def tiling(self, x, *, room, written, read):
        launches = (
            launch("stage", written).bind(workspace="first"),
            launch("finish", 3).bind(workspace=read),
        )
        return Plan(
            "staged", launches, scratch={"first": TensorDesc((room, 16), x.dtype), "second": x}
        )


class Quadruple(ascops.Operator):
    inputs = Double.inputs
    outputs = (ascops.Output("y"), ascops.Output("half", optional=True))
    attrs = (ascops.Attr("keep", bool, default=False),)

    def infer_shape(self, x, *, keep):
        return x, x if keep else None

    def infer_dtype(self, x):
        return x, x

    def tiling(self, x, *, platform):
        part = Double().tiling(x, platform=platform)
        return Plan.chain("twice", part.bind(y="half"), part.bind(x="half"))


@pytest.fixture(autouse=True)
def checked():
    with ascops.using("checked", "ascend910b"):
        yield


@pytest.mark.parametrize("keep", [False, True])
def test_a_parts_output_is_scratch_unless_it_is_returned(keep):
    y, half = Quadruple()(X, keep=keep)
    np.testing.assert_array_equal(y, 4 * X)
    np.testing.assert_array_equal(half, 2 * X if keep else None)
    scratch = Quadruple().tiling(X, keep=keep).scratch
    assert scratch == dict.fromkeys(
        ["first", "second"] + ["half"] * (not keep), TensorDesc(X.shape, "f4")
    )


def test_an_overrun_from_one_scratch_tensor_is_found():
    with pytest.raises(ascops.KernelError, match="writes outside first"):
        Double()(X, room=2)


@pytest.mark.parametrize("attrs", [{"written": 2}, {"read": "second"}])
def test_scratch_starts_undefined(attrs):
    with pytest.raises(ascops.KernelError) as caught:
        Double()(X, **attrs)
    assert {each.kind for each in caught.value.findings} == {"undefined-value"}

"""Operators whose outputs depend on the platform or on `out`, and plans that fill them."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import TensorDesc
from ascops._validation import validate


class Spread(ascops.Operator):
    """y is as `out` has it, or else has an element for each core. It starts as `start`."""

    inputs = (ascops.Input("start", ("float32",)),)
    outputs = (ascops.Output("y"),)
    attrs = (ascops.Attr("filled", str, default="y"), ascops.Attr("blocks", int, default=1))

    def infer_shape(self, start):
        return ((-1,),)

    def infer_dtype(self, start):
        return (start,)

    def describe_outputs(self, start, *, platform, out):
        return (out[0] or TensorDesc((platform.cores,), start.dtype),)

    def tiling(self, start, *, out, filled, blocks):
        program = ascops.Program(Path("spread.cpp"), "spread")
        launch = ascops.Launch(program, ("y",), None, blocks, takes_turns=True)
        return ascops.Plan(str(out[0]), (launch,), fills={filled: 7})


class First(ascops.Backend):
    """Adds the input to the output's first element, and then fails if it is negative."""

    name = "first"
    platforms = ("ascend910b", "ascend950")

    def prepare(self, operator, plan):
        def run(arrays):
            start, y = arrays
            y.flat[0] += start
            if start < 0:
                raise ascops.KernelError("it is negative")

        return run


def test_outputs_follow_the_platform_and_out():
    spread, one = Spread(), np.float32(1)
    validate(spread)
    with ascops.using(First()):
        assert spread(one)[0].tolist() == [8] + [7] * 47
        out = np.zeros((2, 4), "i2")[:, ::2]
        assert spread(one, out=out)[0] is out
        assert out.tolist() == [[8, 7], [7, 7]]
        plan = spread.tiling(one, out=(TensorDesc((3,), "f2"),))
        assert plan.variant == "float16 (3,)"
        assert spread.launch(plan, [one], [None])[0].tolist() == [8, 7, 7]
    assert spread.tiling(one, platform="ascend950").outputs["y"].shape == (64,)


def test_a_failed_run_leaves_a_filled_output_alone():
    out = np.zeros(2, "f4")
    with ascops.using(First()), pytest.raises(ascops.KernelError):
        Spread()(np.float32(-1), out=out)
    assert out.tolist() == [0, 0]


def test_what_such_a_plan_cannot_do():
    spread, one = Spread(), np.float32(1)
    assert spread.tiling(one, blocks=65_535).cores == 65_535
    with pytest.raises(ascops.TilingError, match="needs 65536 cores"):
        spread.tiling(one, blocks=65_536)
    with pytest.raises(ascops.TilingError, match="only its outputs: it fills start"):
        spread.tiling(one, filled="start")
    with pytest.raises(ascops.TilingError, match="so it runs alone"):
        ascops.Plan.chain("both", spread.tiling(one))
    with pytest.raises(ascops.ArgumentError, match="an array for each of y: it has 2"):
        spread.tiling(one, out=(None, None))


def test_a_description_holds_the_values_of_floats():
    assert TensorDesc((2,), "float16", values=(0.5, 2)).values == (0.5, 2)
    with pytest.raises(ascops.ShapeError, match="values must be 2 real numbers"):
        TensorDesc((2,), "float16", values=(0.5, "2"))
    with pytest.raises(ascops.ShapeError, match="values must be 2 ints"):
        TensorDesc((2,), "int32", values=(0.5, 2))

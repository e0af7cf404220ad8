"""Scratch tensors, absent outputs, and adapted operators."""

import copy

import numpy as np
import pytest

import ascops
from ascops import ArgumentError, Input, Plan, TensorDesc, TilingError

X = TensorDesc((4,), "float32")


class Sparse(ascops.Operator):
    """`total += x` if there is a total, and `y = 2 * x` if it is wanted."""

    inputs = (Input("x", ["float32"]), Input("total", ["float32"], in_place=True, optional=True))
    outputs = (ascops.Output("total"), ascops.Output("y", optional=True))
    attrs = (ascops.Attr("wanted", bool, default=False),)
    planned = Plan("nothing")

    def infer_shape(self, x, total, *, wanted):
        return x, x if wanted else None

    def infer_dtype(self, x, total):
        return x, x

    def tiling(self, x, total):
        return self.planned


class Arithmetic(ascops.Backend):
    name, platforms = "arithmetic", ("host",)

    def prepare(self, operator, plan):
        def run(arrays):
            x, total, y = arrays
            if total is not None:
                total += x
            if y is not None:
                y[...] = 2 * x

        return run


def test_absent_outputs_are_none():
    op, x, total = Sparse(), np.ones(4, "f4"), np.ones(8, "f4")[::2]
    assert op.infer_shape((4,)) == (None, None)
    assert op.infer_dtype("f4") == (None, np.float32)
    with ascops.using(Arithmetic()):
        for _ in range(2):
            assert op(x) == op(x, None) == op(x, out=(None, None)) == (None, None)
            nothing, y = op(x, wanted=True)
            assert (nothing, y.tolist()) == (None, [2] * 4)
            updated, nothing = op(x, total)
            assert updated is total
            assert nothing is None
    assert total.tolist() == [3] * 4


@pytest.mark.parametrize(("position", "name"), [(0, "total"), (1, "y")])
def test_an_absent_output_takes_no_array(position, name):
    out = [None, None]
    out[position] = np.ones(4, "f4")
    with pytest.raises(ArgumentError, match=f"this call has no {name}, so out's {name} must be"):
        Sparse()(np.ones(4, "f4"), out=out)


def test_a_chain_shares_scratch_at_its_largest(blend):
    part = blend.tiling(X, X)
    wide = TensorDesc((9,), "float32")
    plan = Plan.chain(
        "both",
        part.bind(state="total", y="u"),
        Plan("more", (), 64, scratch={"u": wide, "v": X}).bind(v=None),
        part.launches[0].bind(x=None),
        Plan("less", (), 32),
        scratch={"w": X},
    )
    assert [each.args for each in plan.launches] == [("total", "x", "u"), ("state", None, "y")]
    assert plan.scratch_bytes == {"workspace": 64, "u": 36, "w": 16}


def test_a_parts_absent_tensors_are_null(blend):
    part = blend.tiling(X, X)
    takes_rate = Plan(**vars(part) | {"launches": (part.launches[0].bind(y="rate"),)})
    assert Plan.chain("one", takes_rate).launches[0].args == ("state", "x", None)


@pytest.mark.parametrize(
    ("scratch", "says"),
    [
        ({"x": X}, "cannot be named for the workspace or an input: it is x"),
        ({"workspace": X}, "cannot be named for the workspace"),
        ({"u": 16}, "must be a contiguous TensorDesc of known sizes: u is 16"),
        ({"u": TensorDesc((-1,), "f4")}, "known sizes"),
        ({"y": TensorDesc((5,), "f4")}, r"writes y as float32 \(5,\), but the output is"),
    ],
)
def test_wrong_scratch_is_refused(scratch, says):
    op = Sparse()
    op.planned = Plan("nothing", scratch=scratch)
    with pytest.raises(TilingError, match=says):
        op.tiling(X, wanted=True)


def test_scratch_must_fit_in_memory():
    op = Sparse()
    op.planned = Plan("nothing", scratch={"u": TensorDesc((1 << 40,), "f8")})
    with pytest.raises(ArgumentError, match="must fit in memory"):
        op(np.ones(4, "f4"))


def test_an_adapted_operator_leaves_the_original_alone(blend, runs):
    rate = Input("rate", ["float16"], scalar=True, optional=True)
    lenient = copy.copy(blend.adapted("mix", rate, check_values=False))
    state, x = np.ones((2, 4), "f4")
    lenient(state, x, -1.0)
    assert runs[0]["rate"].dtype == np.float16
    with pytest.raises(ascops.ShapeError, match=r"^\[mix\] x must have the shape"):
        lenient(state, x[:2])
    with pytest.raises(ArgumentError, match=r"^\[Blend\] rate is negative"):
        blend(state, x, -1.0)
    with pytest.raises(ascops.PluginError, match="Blend has no input z"):
        blend.adapted("mix", Input("z", ["float32"]))

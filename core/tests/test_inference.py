import numpy as np
import pytest

import ascops
from ascops.shapes import merge, same, with_rank


@pytest.mark.parametrize(
    ("a", "b", "merged"),
    [
        ((2, -1), (-1, 3), (2, 3)),
        ((-2,), (0, -1), (0, -1)),
        ((-2,), (-2,), (-2,)),
        ((), (-2,), ()),
        ((2,), (3,), None),
        ((-1,), (-1, -1), None),
    ],
)
def test_a_known_size_wins(a, b, merged):
    assert merge(a, b) == merge(b, a) == merged


def test_same_names_the_two_shapes_that_differ():
    assert same(a=(-1, 3), b=None, c=(2, -1)) == (2, 3)
    with pytest.raises(ascops.ShapeError, match=r"c is \(4,\), b is \(3,\)"):
        same(a=(-1,), b=(3,), c=(4,))


def test_with_rank():
    assert with_rank("x", (-2,), 2) == (-1, -1)
    assert with_rank("x", (-2,), 1, 2) == (-2,)
    with pytest.raises(ascops.ShapeError, match=r"x must have rank 1 or 4: x is \(2, 3\)"):
        with_rank("x", (2, 3), 1, 4)


def test_inference_needs_no_data(blend):
    assert blend.infer_shape([8, -1], (np.int64(-1), 4), (-1,)) == ((8, 4), (8, 4))
    assert blend.infer_dtype("float16", np.float32) == (np.dtype("float16"), np.dtype("float32"))


@pytest.mark.parametrize("shape", [(-3,), (2, -2), (1.5,), 4, "ab", (1,) * 9, (1 << 30, 1 << 30)])
def test_bad_shapes(blend, shape):
    with pytest.raises(ascops.ShapeError, match=r"^\[Blend\] .*\bx\b"):
        blend.infer_shape((-2,), shape)


def test_a_value_dependent_input_is_a_shape_or_its_values(blend):
    seen = []

    class Spy(type(blend)):
        def infer_shape(self, state, x, rate, sizes):
            seen.append((sizes.shape, sizes.values))
            return state, x

    for sizes in ((2,), [5, 6], np.array([7, 8], np.int32)):
        Spy().infer_shape((1,), (1,), None, sizes)
    assert seen == [((2,), None), ((2,), (5, 6)), ((2,), (7, 8))]


def test_only_the_attributes_that_a_rule_names_are_required(blend):
    class Needy(type(blend)):
        attrs = (ascops.Attr("kind", np.dtype),)

        def infer_dtype(self, state, x, rate, sizes, *, kind):
            return state, kind

    assert Needy().infer_shape((1,), (1,)) == ((1,), (1,))
    with pytest.raises(ascops.ArgumentError, match=r"\[Needy\] the attribute kind is required"):
        Needy().infer_dtype("float32", "float32")

"""NLLLoss, NLLLossGrad and their front functions."""

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, DTypeError, ShapeError, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_loss import nll_loss, nll_loss_and_grad

FORWARD, GRAD = ascops.get("NLLLoss"), ascops.get("NLLLossGrad")
X = np.float32([[-1, -2, -3], [-4, -5, -6], [-7, -8, -9]])
WEIGHT = np.float32([1, 2, 4])


@pytest.mark.parametrize(
    ("x", "target", "y"),
    [
        ((8, 5), (8,), (8,)),
        ((-1, 5), (8,), (8,)),
        ((8, -1, -1, 3), (-1, 2, -1), (8, 2, 3)),
        ((8, 5), (-2,), (8,)),
        ((5,), (1,), ()),
        ((-2,), (8,), (-2,)),
    ],
)
def test_shapes(x, target, y):
    assert FORWARD.infer_shape(x, target, reduction="none") == (y, ())
    assert FORWARD.infer_shape(x, target) == ((), ())


def test_the_gradient_takes_sizes_from_every_input():
    shapes = ((-1, -1), (8,), (-1,), (5,), ())
    assert GRAD.infer_shape(*shapes, reduction="none") == ((8, 5),)
    assert GRAD.infer_shape((-2,), (8,), (8,), (5,), (), reduction="none") == ((-2,),)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (((8, 5, 2), (8, 2)), "x must have rank 1, 2 or 4"),
        (((8, 5), (9,)), r"target is \(9,\), x is \(8, 5\)"),
        (((5,), (2,)), "one label"),
        (((8, 5), (8,), (4,)), "weight must have an element for each class"),
    ],
)
def test_wrong_shapes(shapes, message):
    with pytest.raises(ShapeError, match=message):
        FORWARD.infer_shape(*shapes)


@pytest.mark.parametrize(("y_grad", "reduction"), [((8,), "sum"), ((), "none"), ((7,), "none")])
def test_y_grad_must_have_the_shape_of_the_loss(y_grad, reduction):
    with pytest.raises(ShapeError, match="y_grad must"):
        GRAD.infer_shape((8, 5), y_grad, (8,), (5,), (), reduction=reduction)


def test_dtypes():
    assert FORWARD.infer_dtype("float16", "uint8") == (np.float16, np.float16)
    with pytest.raises(DTypeError, match="weight must have the dtype of x"):
        FORWARD(X, [0, 1, 2], WEIGHT.astype(np.float16))
    with pytest.raises(DTypeError, match="weight must have the dtype of input"):
        nll_loss(X, [0, 1, 2], WEIGHT.astype(np.float16))


@pytest.mark.parametrize(
    ("rows", "reduction", "variant"),
    [
        (0, "mean", "empty"),
        (1 << 20, "none", "per_position"),
        (1 << 20, "sum", "blocked_reduction"),
    ],
)
def test_variants(rows, reduction, variant):
    tensors = TensorDesc((rows, 16), "float32"), TensorDesc((rows,), "int32")
    plan = FORWARD.tiling(*tensors, reduction=reduction, platform="ascend950")
    assert (plan.variant, plan.cores) == (variant, 64 if rows else 1)


@pytest.mark.parametrize(
    ("reduction", "y", "total", "scale"),
    [("none", [12, 0, 7], 0, 1), ("sum", 19, 5, 1), ("mean", 3.8, 5, 0.2)],
)
def test_by_hand(isa, reduction, y, total, scale):
    target = [2, -100, 0]
    loss, total_weight = FORWARD(X, target, WEIGHT, reduction=reduction)
    np.testing.assert_array_equal(loss, np.float32(y))
    assert total_weight == total
    expected = np.float32([[0, 0, -4], [0, 0, 0], [-1, 0, 0]]) * np.float32(scale)
    (grad,) = GRAD(X, np.ones_like(loss), target, WEIGHT, total_weight, reduction=reduction)
    np.testing.assert_array_equal(grad, expected)
    np.testing.assert_array_equal(
        nll_loss_and_grad(X, target, WEIGHT, reduction=reduction)[1], expected
    )


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_mean_of_ignored_labels_is_nan_with_a_zero_gradient(dtype):
    x, target = X.astype(dtype), [1, 1, 1]
    y, total_weight = FORWARD(x, target, ignore_index=1)
    (grad,) = GRAD(x, 1.0, target, WEIGHT.astype(dtype), total_weight, ignore_index=1)
    for loss, gradient in [(y, grad), nll_loss_and_grad(x, target, ignore_index=1)]:
        assert np.isnan(loss)
        assert not gradient.any()


def test_an_empty_batch():
    assert np.isnan(nll_loss(X[:0], []))
    assert nll_loss(X[:0], [], reduction="sum") == 0
    assert nll_loss_and_grad(X[:0], [], reduction="none")[1].shape == (0, 3)


def test_ignore_index_keeps_all_64_bits():
    attrs = {"ignore_index": 2**32 + 1, "reduction": "sum"}
    target = np.int32([1, 1, 1])
    assert FORWARD(X, target, **attrs)[0] == 15
    assert GRAD(X, 1.0, target, WEIGHT, 1.0, **attrs)[0][:, 1].tolist() == [-2, -2, -2]


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("label", [3, -1, -(2**31)])
def test_a_bad_label_is_refused_before_anything_is_written(label, dtype):
    target, out = np.array([0, label, -100], dtype), np.full_like(X, 7)
    with pytest.raises(ArgumentError, match=rf"\[NLLLoss\] .* target\[1\] is {label}"):
        FORWARD(X, target)
    with pytest.raises(ArgumentError, match=rf"target\[1\] is {label}"):
        GRAD(X, 1.0, target, WEIGHT, 1.0, out=(out,))
    assert (out == 7).all()


@pytest.mark.parametrize("platform", ["host", "ascend950"])
@pytest.mark.parametrize(
    ("x", "variant"),
    [((99, 64), "short_rows"), ((99, 65), "per_position"), ((99, 3, 2, 2), "per_position")],
)
def test_variants_of_the_gradient(platform, x, variant):
    target, weight = TensorDesc(x[:1] + x[2:], "int32"), TensorDesc(x[1:2], "float32")
    plan = GRAD.tiling(TensorDesc(x, "float32"), 1.0, target, weight, 1.0, platform=platform)
    assert plan.variant == variant


def test_a_long_sum_keeps_its_accuracy(isa):
    x = np.broadcast_to(np.float32([-0.7, -0.3]), (1 << 21, 2))
    assert_matches_reference(FORWARD, x, np.ones(1 << 21, np.uint8), np.float32([1, 0.1]))


def test_a_transposed_input_is_read_where_it_lies():
    plan = FORWARD.tiling(X.T, [0, 0, 1])
    assert plan.inputs["x"].strides == (1, 3)
    assert nll_loss(X.T, [0, 0, 1], reduction="none").tolist() == [1, 2, 6]


def test_the_float16_mean_of_more_positions_than_float16_can_count():
    x = np.full((1 << 17, 2), -0.5, np.float16)
    loss, grad = nll_loss_and_grad(x, np.zeros(len(x), int), grad_output=1024)
    assert loss == 0.5
    assert (grad == [-(2.0**-7), 0]).all()

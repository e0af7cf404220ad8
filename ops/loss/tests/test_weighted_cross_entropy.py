"""Label smoothing, probabilities as targets, and upstream's pair of operators."""

import numpy as np
import pytest

import ascops
from ascops import ArgumentError, DTypeError, ShapeError
from ascops_loss import cross_entropy, cross_entropy_and_grad

FORWARD, BACKWARD = ascops.get("CrossEntropyLoss"), ascops.get("CrossEntropyLossGrad")
every_width = pytest.mark.parametrize("cols", [10, 100, 3000, 128_256])

X = np.float32([[0, 1, 2], [9, 9, 0], [2, 0, 0]])
TARGET, WEIGHT = np.array([2, -100, 0]), np.float32([1, 2, 4])


def test_smoothing_with_weights(isa):
    fused, grad = cross_entropy_and_grad(X, TARGET, WEIGHT, label_smoothing=0.3)
    loss, log_prob = FORWARD(X, TARGET, WEIGHT, label_smoothing=0.3)
    np.testing.assert_allclose([fused, *loss], 0.6723967, rtol=2e-7)
    np.testing.assert_allclose(log_prob[1], [-0.6932089, -0.6932089, -9.6932089], rtol=1e-6)
    (x_grad,) = BACKWARD(np.float32([1]), log_prob, TARGET, WEIGHT, label_smoothing=0.3)
    np.testing.assert_allclose(x_grad, grad, atol=1e-7)
    assert not grad[1].any()


def test_probabilities_by_hand(isa):
    x, target = np.log(np.float32([[1, 3]])), np.float32([[0.5, 0.5]])
    loss, grad = cross_entropy_and_grad(x, target)
    np.testing.assert_allclose(loss, -0.5 * np.log(0.25 * 0.75), rtol=1e-6)
    np.testing.assert_allclose(grad, [[-0.25, 0.25]], rtol=1e-6)


def test_a_masked_class_of_no_weight_or_probability_costs_nothing():
    x = np.float32([[0, 0, -np.inf]])
    smoothed = cross_entropy(x, [0], np.float32([1, 1, 0]), label_smoothing=0.3)
    soft = cross_entropy(x, np.float32([[0.5, 0.5, 0]]))
    np.testing.assert_allclose([smoothed, soft], [0.9 * np.log(2), np.log(2)], rtol=1e-6)


@every_width
def test_a_confident_row_keeps_its_precision_beside_a_nan(cols):
    x = np.zeros((2, cols), np.float32)
    x[0, -1], x[1, 0] = 40, np.nan
    others, one_hot = (cols - 1) * np.exp(-40), (x == 40).astype(np.float32)
    soft = cross_entropy(x, one_hot, reduction="none")[0]
    log_probs = [FORWARD(x, [label, 0])[1][0, -1] for label in (0, cols - 1)]
    np.testing.assert_allclose([-soft, *log_probs], -others, rtol=1e-5)


@every_width
def test_an_ignored_row_has_no_smoothed_loss_or_gradient_whatever_it_holds(cols):
    x = np.zeros((3, cols), np.float32)
    x[1], x[2, 0] = -np.inf, np.nan
    loss, grad = cross_entropy_and_grad(x, [0, 1, 1], ignore_index=1, label_smoothing=0.5)
    np.testing.assert_allclose(loss, np.log(cols), rtol=1e-5)
    assert not grad[1:].any()


def test_weights_that_cancel_still_have_a_gradient():
    x, weight = np.zeros((1, 2), np.float32), np.float32([1, -3])
    _, grad = cross_entropy_and_grad(x, [0], weight, reduction="sum", label_smoothing=0.5)
    np.testing.assert_allclose(grad, [[-0.75, 0.75]], rtol=1e-6)


def test_inference():
    assert FORWARD.infer_shape((-2,), (4,), (7,)) == ((1,), (4, 7))
    assert FORWARD.infer_shape((-1, 7), (4,), reduction="none") == ((4,), (4, 7))
    assert BACKWARD.infer_shape((1,), (4, -1), (-1,), (7,)) == ((4, 7),)


def test_refusals():
    with pytest.raises(ShapeError, match=r"grad_loss is \(2,\)"):
        BACKWARD(np.ones(2, np.float32), X, TARGET, reduction="none")
    with pytest.raises(ArgumentError, match=r"target\[0\] is 3"):
        cross_entropy(X, np.array([3, 0, 0]), label_smoothing=0.1)
    with pytest.raises(DTypeError, match="target is float16, input is float32"):
        cross_entropy(X, X.astype(np.float16))

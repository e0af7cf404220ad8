"""CTCLossV2, CTCLossV2Grad and `ctc_loss`."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, DTypeError, ShapeError, TensorDesc, TilingError
from ascops_devkit.testing import assert_matches_reference, stat_rel_err
from ascops_loss import ctc_loss, ctc_loss_and_grad
from ascops_loss._functions.ctc_operator import CTC

FORWARD, GRAD = ascops.get("CTCLossV2"), ascops.get("CTCLossV2Grad")


def log_probs(*shape):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(shape[-1]), shape[:-1])
    return np.log(probabilities).astype(np.float32)


def both(*inputs, **attrs):
    loss, log_alpha = FORWARD(*inputs, **attrs)
    return loss, GRAD(np.ones_like(loss), *inputs, loss, log_alpha, **attrs)[0]


def test_inference():
    assert FORWARD.infer_shape((50, -1, 9), (2, 7), (2,), [3, 5]) == ((2,), (2, 50, 11))
    assert FORWARD.infer_shape((50, 2, 9), (-1,), (2,), (2,)) == ((2,), (-1, -1, -1))
    assert FORWARD.infer_shape((-2,), (8,), (2,), [3, 5]) == ((-2,), (-2,))
    shapes = ((2,), (-1, -1, 9), (-2,), (-1,), (-1,), (-1,), (-1, 50, 16))
    assert GRAD.infer_shape(*shapes) == ((50, 2, 9),)
    assert FORWARD.infer_dtype("float16", *["int32"] * 3) == (np.float16, np.float16)


@pytest.mark.parametrize("log_alpha", [(2, 50, 10), (2, 49, 11), (3, 50, 11), (2, 50)])
def test_log_alpha_must_be_the_forwards(log_alpha):
    with pytest.raises(ShapeError, match="log_alpha must"):
        GRAD.infer_shape((2,), (50, 2, 9), (8,), (2,), [3, 5], (2,), log_alpha)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"targets": np.array([[1, 2], [4, 0]])}, ArgumentError, r"targets\[1, 0\] is 4"),
        ({"targets": np.array([1, -1, 3])}, ArgumentError, r"targets\[1\] is -1"),
        ({"targets": np.array([1, 2, 0])}, ArgumentError, r"blank \(0\): targets\[2\] is 0"),
        ({"targets": np.array([1, 2])}, ShapeError, "the sum is 3"),
        ({"targets": np.array([[1, 2]])}, ShapeError, "a row for each of 2"),
        ({"targets": np.int32([1, 2, 3]), "lengths": np.int64([5, 5])}, DTypeError, "of targets"),
        ({"lengths": [5, 6]}, ArgumentError, r"from 0 to 5.* input_lengths\[1\] is 6"),
        ({"lengths": [-1, 5]}, ArgumentError, r"input_lengths\[0\] is -1"),
        ({"lengths": [5]}, ShapeError, "input_lengths must have one element for each"),
        ({"widths": [3, 1]}, ArgumentError, r"from 0 to 2.* target_lengths\[0\] is 3"),
        ({"targets": [1], "widths": [2, -1]}, ArgumentError, r"target_lengths\[1\] is -1"),
        ({"blank": 4}, ArgumentError, "blank is 4"),
        ({"blank": -1}, ArgumentError, "blank is -1"),
    ],
)
def test_both_operators_refuse(change, error, message):
    given = {"targets": np.array([[1, 2], [3, 99]]), "lengths": [5, 5], "widths": [2, 1]} | change
    blank = given.pop("blank", 0)
    inputs, ones = (log_probs(5, 2, 4), *given.values()), np.ones(2, np.float32)
    with pytest.raises(error, match=message):
        FORWARD(*inputs, blank=blank)
    with pytest.raises(error, match=message):
        GRAD(ones, *inputs, ones, np.zeros((2, 5, 7), np.float32), blank=blank)


def test_a_target_too_long_for_ub_is_reported_in_bytes():
    tensors = TensorDesc((9000, 1, 5), "float32"), TensorDesc((9000,), "int64")
    with pytest.raises(TilingError, match=r"needs \d+ bytes of UB, and host has 262144"):
        FORWARD.tiling(*tensors, [9000], [9000])


@pytest.mark.parametrize("target", [[1], [2, 1], [1, 1], [1, 2, 2]])
def test_against_a_sum_over_every_path(isa, target):
    x = log_probs(5, 1, 3)
    p = np.exp(x[:, 0].astype(np.float64))
    through = np.zeros_like(p)
    for path in itertools.product(range(3), repeat=5):
        if [c for c, _ in itertools.groupby(path) if c] == target:
            through[range(5), path] += p[range(5), path].prod()
    loss, grad = both(x, target, [5], [len(target)])
    np.testing.assert_allclose(loss, -np.log(through[0].sum()), rtol=1e-6)
    np.testing.assert_allclose(grad[:, 0], p - through / through[0].sum(), atol=2e-6)


def test_an_empty_target():
    loss, grad = both(np.log(np.full((3, 1, 2), 0.5, np.float32)), [], [3], [0])
    np.testing.assert_allclose(loss, [2.07944], rtol=1e-5)
    np.testing.assert_allclose(grad[:, 0], [[-0.5, 0.5]] * 3, rtol=1e-6)


def test_the_gradient_is_with_respect_to_logits():
    _, grad = both(np.log(np.full((1, 1, 2), 0.5, np.float32)), [1], [1], [1])
    np.testing.assert_allclose(grad[0, 0], [0.5, -0.5], rtol=1e-6)


def test_no_steps():
    loss, grad = both(log_probs(2, 2, 3), [1], [0, 0], [0, 1], zero_infinity=True)
    assert loss.tolist() == [0, np.inf]
    assert not grad.any()


def test_unused_states_are_minus_infinity():
    _, log_alpha = FORWARD(log_probs(6, 2, 4), [1, 2, 3], [6, 4], [2, 1])
    assert np.isfinite(log_alpha[1, 3, :3]).all()
    assert np.isneginf(log_alpha[1, 4:]).all()
    assert np.isneginf(log_alpha[1, :, 3:]).all()


def test_an_impossible_alignment():
    inputs = (log_probs(3, 2, 4), [1, 1, 2], [2, 3], [2, 1])
    loss, grad = ctc_loss_and_grad(*inputs, reduction="none")
    assert loss[0] == np.inf
    assert np.isnan(grad[:2, 0]).all()
    assert not grad[2, 0].any()
    zeroed, zeroed_grad = ctc_loss_and_grad(*inputs, reduction="none", zero_infinity=True)
    assert zeroed.tolist() == [0, loss[1]]
    assert not zeroed_grad[:, 0].any()
    np.testing.assert_array_equal(zeroed_grad[:, 1], grad[:, 1])


@pytest.mark.parametrize("mask", [-np.inf, -1e30, np.finfo(np.float32).min])
def test_a_masked_class_leaves_the_gradient_finite(mask):
    x = np.log(np.full((2, 1, 2), 0.5, np.float32))
    x[0, 0] = mask, 0
    loss, grad = both(x, [1], [2], [1])
    np.testing.assert_allclose(loss, 0, atol=1e-6)
    np.testing.assert_allclose(grad, 0, atol=1e-6)


@pytest.mark.parametrize("excess", [1, 89, 1e4, 3e38])
@pytest.mark.parametrize("scale", [0, 0.5])
def test_no_posterior_is_above_1_whatever_the_loss_says(scale, excess):
    inputs = (np.log(np.full((1, 1, 2), 0.5, np.float32)), [1], [1], [1])
    loss, log_alpha = FORWARD(*inputs)
    (grad,) = GRAD(np.float32([scale]), *inputs, loss + np.float32(excess), log_alpha)
    np.testing.assert_allclose(grad[0, 0], [scale / 2, -scale / 2], rtol=1e-6)


def test_a_large_loss_in_bfloat16_leaves_the_gradient_bounded():
    x = np.random.default_rng(0).uniform(-400, -200, (300, 4, 2)).astype(FLOATS[2])
    _, grad = both(x, [], [300] * 4, [0] * 4)
    assert np.abs(grad).max() <= 1


@pytest.mark.parametrize("threads", [32, pytest.param(512, marks=pytest.mark.large)])
def test_more_labels_than_threads(threads):
    steps, length = threads + 48, threads + 8
    targets = np.random.default_rng(0).integers(1, 30, length)
    inputs = (log_probs(steps, 1, 30), targets, [steps], [length])
    with ascops.using("checked", replace(ascops.platform("ascend950"), max_threads=threads)):
        loss, log_alpha = FORWARD(*inputs)
        assert np.isfinite(loss)
        assert_matches_reference(GRAD, np.float32([1]), *inputs, loss, log_alpha)


def test_the_loss_of_a_long_input_is_rounded_about_once(isa):
    inputs = (log_probs(3000, 1, 20), np.arange(200) % 19 + 1, [3000], [200])
    np.testing.assert_allclose(FORWARD(*inputs)[0], FORWARD.reference(*inputs)[0], rtol=1.2e-7)


def test_a_batch_first_array_is_read_where_it_lies():
    x, rest = log_probs(2, 6, 4).transpose(1, 0, 2), ([1, 2, 3], [6, 5], [2, 1])
    assert FORWARD.tiling(x, *rest).inputs["log_probs"].strides == (4, 24, 1)
    np.testing.assert_array_equal(both(x, *rest)[1], both(x.copy(), *rest)[1])


def test_reductions():
    inputs = (log_probs(6, 3, 4), [1, 2, 3], [6, 5, 4], [2, 0, 1])
    losses, grad = both(*inputs)
    np.testing.assert_array_equal(ctc_loss(*inputs, reduction="none"), losses)
    np.testing.assert_allclose(ctc_loss(*inputs, reduction="sum"), losses.sum(), rtol=1e-6)
    mean, mean_grad = ctc_loss_and_grad(*inputs)
    np.testing.assert_allclose(mean, losses @ [1 / 6, 1 / 3, 1 / 3], rtol=1e-6)
    np.testing.assert_allclose(mean_grad, grad / [[6], [3], [3]], rtol=1e-6)


def test_an_empty_batch():
    inputs = (np.zeros((4, 0, 3), np.float32), [], [], [])
    assert np.isnan(ctc_loss(*inputs))
    loss, grad = ctc_loss_and_grad(*inputs, reduction="sum")
    assert (loss, grad.shape) == (0, (4, 0, 3))


def test_the_loss_alone_keeps_no_log_alpha():
    plan = CTC.tiling(log_probs(200, 2, 3), [1, 2, 1], [200, 200], [2, 1])
    assert not any(plan.scratch_bytes.values())
    assert list(plan.outputs.values()) == [TensorDesc((2,), "float32"), None]


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
def test_the_front_function_keeps_float32_between_the_passes(dtype):
    x, rest = log_probs(200, 1, 10).astype(dtype), (np.arange(20) % 9 + 1, [200], [20])
    _, grad = ctc_loss_and_grad(x, *rest, reduction="sum")
    result = stat_rel_err(grad, both(x.astype(np.float32), *rest)[1])
    assert grad.dtype == dtype
    assert result, result

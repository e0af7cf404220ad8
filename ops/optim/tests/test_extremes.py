"""Values near the ends of float32, long sums, and state that an infinity has passed through."""

import dataclasses
import math

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference
from ascops_optim import (
    came_part1,
    came_part2,
    came_state,
    came_step,
    keras_momentum_step,
    rms_prop_step,
)

BETAS, EPS = (0.9, 0.999, 0.9999), (1e-30, 1e-16)


@pytest.fixture(params=["host", "ascend910b", "ascend950"])
def anywhere(request):
    with ascops.using("cpu" if request.param == "host" else "checked", request.param):
        yield


def came_in_float64(grads, threshold):
    """The state after a step for each gradient, and the parameter, which starts at 0."""
    state = {name: np.zeros(a.shape) for name, a in came_state(grads[0]).items()}
    param = np.zeros(grads[0].shape)

    def root(name, beta, squares):
        if squares.ndim < 2:
            state[name] = beta * state[name] + (1 - beta) * squares
            return np.sqrt(state[name])
        for side, axis in (("row", -1), ("col", -2)):
            key = f"{name}_{side}"
            state[key] = beta * state[key] + (1 - beta) * squares.mean(axis)
        r, c = state[f"{name}_row"], state[f"{name}_col"]
        return np.sqrt((r / r.mean(-1, keepdims=True))[..., None] * c[..., None, :])

    for grad in (each.astype(np.float64) for each in grads):
        u = grad / root("exp_avg_sq", BETAS[1], grad**2 + EPS[0])
        u /= max(1, np.sqrt(np.mean(u**2)) / threshold)
        m = state["exp_avg"] = BETAS[0] * state["exp_avg"] + (1 - BETAS[0]) * u
        param -= m / root("exp_avg_res", BETAS[2], (u - m) ** 2 + EPS[1]) if m.ndim > 1 else m
    return {"param": param, **state}


def assert_came_follows_float64(grad, threshold=1.0):
    param, state = np.zeros_like(grad), came_state(grad)
    for _ in range(2):
        came_step(param, grad, state, lr=1.0, clip_threshold=threshold)
    for name, expected in came_in_float64([grad] * 2, threshold).items():
        assert np.abs(expected).max() < np.finfo(np.float32).max
        actual = state.get(name, param)
        np.testing.assert_allclose(actual, expected, rtol=2**-13, atol=1e-38, err_msg=name)


def uniform(shape, scale):
    return np.float32(scale * np.random.default_rng(0).uniform(0.5, 1, shape))


@pytest.mark.parametrize("scale", [1e18, 3e20, 1e-15])
@pytest.mark.parametrize("shape", [(300,), (5, 70), (300, 1100), (900, 3), (301, 3, 3)], ids=str)
def test_came_where_sums_of_squares_overflow_and_the_state_does_not(anywhere, shape, scale):
    grad = uniform(shape, scale)
    grad[1] = 0
    assert_came_follows_float64(grad)


@pytest.mark.parametrize("threshold", [1.0, math.inf])
@pytest.mark.parametrize("shape", [(40, 70), (300, 1100), (900, 3)], ids=str)
def test_came_where_the_square_of_u_overflows(anywhere, shape, threshold):
    """A tiny gradient, alone in its row and its column, gets a huge u."""
    grad = uniform(shape, 1e5)
    grad[1], grad[:, 1] = 0, 0
    grad[1, 1] = 1e-15
    assert_came_follows_float64(grad, threshold)


@pytest.mark.parametrize("shape", [(3, 70), (70, 3)], ids=str)
@pytest.mark.parametrize(
    ("x", "r", "c", "sum_r"), [(1e30, 1e30, 1e-30, 1e-28), (1.0, 3e38, 1.0, None)]
)
def test_parts_2_and_4_where_only_a_partial_result_overflows(anywhere, shape, x, r, c, sum_r):
    x, r, c = uniform(shape, x), uniform(shape[0], r), uniform(shape[1], c)
    sums = (np.zeros_like(r), np.zeros_like(c), 0.0)
    assert_matches_reference(ascops.get("ApplyCamePart2"), x, *sums, r, c, 0.9, sum_r)
    for lr in (1e-3, -1e-3):
        inputs = (-np.copysign(x, np.float32(lr)), x, r, c, 0, lr, 0.9, *sums, sum_r)
        assert_matches_reference(ascops.get("ApplyCamePart4"), *inputs)


@pytest.mark.parametrize("size", [1, 200])
@pytest.mark.parametrize("gradient", [3e19, 1e30, 3e38])
def test_rms_prop_steps_though_the_square_overflows(anywhere, size, gradient):
    var, ms, mom = np.zeros((3, size), np.float32)
    rms_prop_step(var, np.full_like(var, gradient), ms, mom, lr=1, rho=0.75)
    np.testing.assert_allclose(var, -2, rtol=1e-6)
    np.testing.assert_allclose(ms, 2.25e38 if gradient == 3e19 else np.inf, rtol=1e-6)


@pytest.mark.parametrize("nesterov", [False, True])
@pytest.mark.parametrize("dtype", ascops.FLOATS, ids=str)
def test_keras_momentum_of_zero_forgets_an_infinite_gradient(isa, dtype, nesterov):
    var, accum = np.zeros((2, 200), dtype)
    for gradient in (np.inf, 2):
        var[...], grad = 0, np.full_like(var, gradient)
        keras_momentum_step(var, grad, accum, lr=0.5, momentum=0, nesterov=nesterov)
    assert set(var.tolist()) == {-1}


@pytest.mark.parametrize(("rho", "expected"), [(0.0, -0.5), (0.9, 0.0)])
def test_rms_prop_with_no_momentum_forgets_an_infinite_gradient(isa, rho, expected):
    var, ms, mom = np.zeros((3, 200), np.float32)
    for gradient in (np.inf, 2):
        var[...] = 0
        rms_prop_step(var, np.full_like(var, gradient), ms, mom, lr=0.5, rho=rho, epsilon=0)
    assert set(var.tolist()) == {expected}


@pytest.mark.parametrize("shape", [(200,), (5, 70), (70, 3)], ids=str)
def test_came_with_betas_of_zero_forgets_an_infinite_gradient(isa, shape):
    grad = uniform(shape, 1)
    ends = []
    for gradients in ([grad], [grad * np.inf, grad]):
        state = came_state(grad)
        for each in gradients:
            came_step(param := np.zeros_like(grad), each, state, lr=1e-9, betas=(0, 0, 0))
        ends.append(param)
    assert np.isfinite(ends[0]).all()
    np.testing.assert_array_equal(*ends)


@pytest.mark.parametrize("shape", [(1 << 23, 3), (1 << 19, 40), (1, 1 << 24)], ids=str)
def test_long_sums_of_equal_terms_stay_exact(shape):
    """Equal terms round the same way each time. One small core makes the longest chains."""
    grad, square = np.full(shape, 1.1, np.float32), float(np.float32(1.1)) ** 2
    small = dataclasses.replace(ascops.platform("host"), cores=1, ub_bytes=12_288)
    with ascops.using(platform=small):
        sums = came_part1(grad)
        r, c = (np.ones(size, np.float32) for size in shape)
        _, sum_square_u = came_part2(grad, *sums, r, c, beta2=1)
    for actual, terms in zip((*sums, sum_square_u), (*shape[::-1], *[grad.size] * 2), strict=True):
        np.testing.assert_allclose(actual, terms * square, rtol=1e-5)

import numpy as np
import pytest

import ascops
from ascops_optim import fused_sgd_step

SGD = ascops.get("FusedSgd")


def lists(*values):
    return [[np.full(shape, value, np.float32) for shape in (3, (2, 70))] for value in values]


def values_of(*results):
    return [np.unique(np.concatenate(each, axis=None)).item() for each in results]


def test_the_first_step_forgets_the_buffers_and_is_not_dampened():
    params, grads, buffers = lists(1, 2, np.nan)
    options = {"lr": 0.25, "momentum": 0.5, "dampening": 0.5}
    fused_sgd_step(params, grads, buffers, is_first_step=True, **options)
    assert values_of(params, buffers) == [0.5, 2]
    fused_sgd_step(params, grads, buffers, nesterov=True, **options)
    assert values_of(params, grads, buffers) == [-0.25, 2, 2]


def test_without_momentum_nothing_is_dampened():
    params, grads, buffers = lists(1, 2, 7)
    fused_sgd_step(params, grads, buffers, lr=0.25, dampening=0.5)
    assert values_of(params) == [0.5]


def test_gradients_are_unscaled_in_place_and_x_stays():
    params, grads, x = lists(1, 8, 1)
    *_, y = SGD(params, grads, x, 4.0, lr=0.5, momentum=1.0, maximize=True, is_first_step=False)
    assert values_of(params, grads, x, y) == [1.5, 2, 1, -1]


def test_without_x_there_is_no_y():
    params, grads = lists(1, 2)
    assert SGD(params, grads, lr=0.25, weight_decay=1.0)[2] is None
    assert values_of(params) == [0.25]
    with pytest.raises(ascops.ShapeError, match="nesterov needs x"):
        SGD(params, grads, nesterov=True)
    with pytest.raises(ascops.ArgumentError, match="momentum must be 0 where there are no buffers"):
        fused_sgd_step(params, grads, momentum=0.9)


def test_the_function_takes_gradients_that_are_shared_and_read_only():
    params, grad = [np.ones(3, np.float32) for _ in range(2)], np.broadcast_to(np.float32(2), 3)
    fused_sgd_step(params, [grad, grad], lr=0.25)
    assert values_of(params) == [0.5]

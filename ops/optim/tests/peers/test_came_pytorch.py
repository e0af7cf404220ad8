import numpy as np
import pytest
import torch
from came_pytorch import CAME

from ascops_optim import came_state, came_step

SHAPES = [(), (1,), (4099,), (1, 1), (5, 7), (300, 1100), (9000, 3), (3, 70, 600), (8, 4, 3, 3)]


def train(shape, steps=8, **options):
    """Ours and theirs, with sparse gradients of changing scale."""
    rng = np.random.default_rng(0)
    param = np.array(rng.normal(size=shape), np.float32)
    state, theirs = came_state(param), torch.tensor(param)
    optimizer = CAME([theirs], lr=0.01, **options)
    for step in range(steps):
        grad = np.array(rng.normal(0, 3.0 ** (step % 4), shape), np.float32)
        if len(shape) > 1 and shape[0] > 1:
            grad[0] = 0  # As for a token that never occurs.
        theirs.grad = torch.tensor(grad)
        optimizer.step()
        came_step(param, grad, state, lr=0.01, **options)
    return {"param": param, **state}, {"param": theirs, **optimizer.state[theirs]}


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weight_decay": 0.1, "clip_threshold": 0.5, "betas": (0.8, 0.9, 0.95), "eps": (0.1, 0.1)},
    ],
)
def test_came_step_equals_came_pytorch(shape, options):
    ours, theirs = train(shape, **options)
    for name, array in ours.items():
        expected = theirs[name].numpy()
        signed = name in ("param", "exp_avg")
        atol = 2e-6 * np.abs(expected).max() if signed else 0
        np.testing.assert_allclose(array, expected, rtol=2e-5, atol=atol, err_msg=name)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_clipping_is_active_in_that_comparison(shape):
    clipped, free = (train(shape, clip_threshold=each)[1]["exp_avg"] for each in (1.0, 1e9))
    assert free.norm() > 5 * clipped.norm()

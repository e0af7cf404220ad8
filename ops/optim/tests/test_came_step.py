import dataclasses
import math
import tracemalloc

import numpy as np
import pytest

import ascops
from ascops import FLOATS
from ascops_optim import came_part1, came_part2, came_part3, came_part4, came_state, came_step

BETAS = (0.875, 0.75, 0.5)  # Exact in float32, as their complements are.


def train(shape, dtype="float32", **options):
    """Three steps. The gradients grow, so that clipping is active in each."""
    rng = np.random.default_rng(0)
    param = np.array(rng.normal(size=shape), dtype)
    state = came_state(param)
    for scale in (1, 3, 9):
        grad = np.array(scale * rng.normal(size=shape), dtype)
        came_step(param, grad, state, **{"lr": 0.01, "weight_decay": 0.1, **options})
    return {"param": param, **state}


def test_state_has_the_names_and_shapes_of_came_pytorch():
    state = came_state(np.ones((2, 3, 5), np.float16))
    assert {name: array.shape for name, array in state.items()} == {
        "exp_avg": (2, 3, 5),
        **dict.fromkeys(("exp_avg_sq_row", "exp_avg_res_row"), (2, 3)),
        **dict.fromkeys(("exp_avg_sq_col", "exp_avg_res_col"), (2, 5)),
    }
    assert all(array.dtype == np.float32 and not array.any() for array in state.values())
    assert list(came_state(np.ones(3, np.float32))) == ["exp_avg", "exp_avg_sq"]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((2, 3), [-0.45353937, -0.025927775, -0.14222556, 0.13412133, 0.25445637, 0.51046723]),
        ((2, 1, 2), [-0.4431671, -0.0428881, -0.17081505, 0.16255273]),
        ((4,), [-0.0050574765, 3.6514597e-05, -0.002132261, 0.0018842327]),
    ],
)
def test_three_steps_of_came_pytorch(isa, shape, expected):
    """The values are those of came-pytorch 0.1.3."""
    param = np.zeros(shape, np.float32)
    state = came_state(param)
    for step in (1, 2, 3):
        grad = np.float32(step**2 * np.sin(step * np.arange(1, param.size + 1))).reshape(shape)
        came_step(param, grad, state, lr=0.01, weight_decay=0.1)
    np.testing.assert_allclose(param.ravel(), expected, rtol=1e-5)


def test_a_step_is_the_four_parts_with_the_root_supplied():
    param, grad = np.random.default_rng(0).standard_normal((2, 70, 300), np.float32)
    stepped, state = param.copy(), came_state(param)
    m, sq_row, sq_col, res_row, res_col = came_state(param).values()
    came_step(stepped, grad, state, lr=0.01, betas=BETAS, weight_decay=0.1)
    u, sum_square_u = came_part2(grad, *came_part1(grad), sq_row, sq_col, beta2=BETAS[1])
    assert sum_square_u > 2 * u.size
    sums = came_part3(u, np.sqrt(u.size * sum_square_u), m, beta1=BETAS[0])
    came_part4(param, m, *sums, res_row, res_col, lr=0.01, beta3=BETAS[2], weight_decay=0.1)
    np.testing.assert_allclose(stepped, param, rtol=1e-5, atol=1e-7)
    for ours, parts in zip(state.values(), (m, sq_row, sq_col, res_row, res_col), strict=True):
        np.testing.assert_allclose(ours, parts, rtol=1e-5)


@pytest.mark.parametrize("shape", [(301, 3, 3), (70, 1, 5), (70, 5, 1), (9, 30, 2), (40, 2, 50)])
def test_a_stack_of_small_matrices_is_stepped_as_each_would_be(isa, shape):
    param, grad = np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    together, options = param.copy(), {"lr": 0.01, "betas": BETAS, "clip_threshold": math.inf}
    states = [came_state(each) for each in (together, *param)]
    for step in (grad, grad[::-1]):
        for arguments in zip((together, *param), (step, *step), states, strict=True):
            came_step(*arguments, **options)
    np.testing.assert_allclose(together, param, rtol=1e-5, atol=1e-6)
    for name, array in states[0].items():
        apart = [state[name] for state in states[1:]]
        np.testing.assert_allclose(array, apart, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("shape", [(), (700,), (9, 70), (3, 9, 70)])
@pytest.mark.parametrize("threshold", [1.0, 0.25, math.inf])
def test_the_update_is_clipped_to_a_root_mean_square(shape, threshold):
    param = np.zeros(shape, np.float32)
    state = came_state(param)
    came_step(param, np.ones(shape, np.float32), state, lr=0.01, clip_threshold=threshold)
    np.testing.assert_allclose(state["exp_avg"], 0.1 * min(threshold, 1000**0.5), rtol=1e-5)


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
@pytest.mark.parametrize("shape", [(300,), (5, 21), (70, 300)])
def test_a_16_bit_parameter_is_rounded_once(dtype, shape):
    param, grad = np.random.default_rng(0).normal(0, 1e-3, (2, *shape)).astype(dtype)
    wide = param.astype(np.float32)
    came_step(wide, grad.astype(np.float32), came_state(wide), lr=0.01)
    came_step(param, grad, came_state(param), lr=0.01)
    assert np.isfinite(wide).all()
    np.testing.assert_allclose(param.astype(np.float32), wide.astype(dtype).astype(np.float32))


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(
    "shape", [(1,), (4099,), (7, 2, 3, 3), (301, 3, 5), (700, 10), (2, 67, 1100)]
)
def test_the_checker_finds_nothing(chip, dtype, shape):
    small = dataclasses.replace(ascops.platform(chip), ub_bytes=24_576, cores=5, core_bytes=256)
    with ascops.using(backend="checked", platform=small):
        checked = train(shape, dtype)
    for name, array in train(shape, dtype).items():
        step = {"float32": 1e-5, "float16": 2e-3, "bfloat16": 2e-2}[str(array.dtype)]
        wide = [each.astype(np.float32) for each in (checked[name], array)]
        np.testing.assert_allclose(*wide, rtol=step, atol=step * np.abs(wide[1]).max())


@pytest.mark.parametrize("shape", [(1 << 18,), (600, 700), (5, 300, 200), (9001, 3, 3)])
def test_results_do_not_depend_on_the_threads(shape):
    results = []
    for threads in (1, 3):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            results.append([array.tobytes() for array in train(shape).values()])
    assert results[0] == results[1]


@pytest.mark.parametrize("shape", [(0,), (0, 4), (4, 0), (0, 3, 4)])
def test_an_empty_parameter_is_left_alone(shape):
    assert not any(array.any() for array in train(shape).values())


@pytest.mark.parametrize(("shape", "limit"), [((1024, 1024), 1.1), ((1 << 20,), 0.01)])
def test_u_is_the_only_large_temporary(shape, limit):
    param, grad = np.ones((2, *shape), np.float32)
    state = came_state(param)
    came_step(param, grad, state, lr=0.01)
    tracemalloc.start()
    came_step(param, grad, state, lr=0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < limit * param.nbytes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lr": -1.0}, "lr must be a number from 0 to 3.4e.38: lr is -1.0"),
        ({"lr": math.nan}, "lr is nan"),
        ({"weight_decay": "0"}, "weight_decay is '0'"),
        ({"betas": (0.9, 0.999)}, "betas must be a tuple of 3 numbers"),
        ({"betas": (0.9, 0.999, 1.5)}, r"betas\[2\] must be a number from 0 to 1: .* is 1.5"),
        ({"eps": 1e-8}, "eps must be a tuple of 2 numbers"),
        ({"clip_threshold": 0}, "clip_threshold must be a positive number"),
        ({"param": [[1.0]]}, "param must be a NumPy array"),
        ({"state": None}, "state must be from came_state"),
        ({"exp_avg_res_col": None}, "exp_avg_res_col is required"),
        ({"exp_avg_res_col": np.ones(3, np.float32)}, r"exp_avg_res_col must be \(4,\)"),
        ({"exp_avg_res_col": np.ones(4, np.float16)}, "exp_avg_res_col must be float32"),
        ({"exp_avg_res_col": np.broadcast_to(np.float32(1), 4)}, "must be writeable"),
        ({"exp_avg_res_col": "exp_avg_sq_col"}, "exp_avg_res_col must not overlap exp_avg_sq_col"),
        ({"grad": np.ones((3, 4))}, "grad is float64"),
        ({"grad": np.ones((4, 3), np.float32)}, "grad must have the shape of param"),
    ],
)
def test_a_rejected_step_changes_nothing(change, message):
    param, grad = np.ones((2, 3, 4), np.float32)
    state = came_state(param)
    arguments = {"param": param, "grad": grad, "state": dict(state), "lr": 0.01}
    for name, value in change.items():
        if name in state:
            arguments["state"][name] = state[value] if isinstance(value, str) else value
        else:
            arguments[name] = value
    with pytest.raises(ascops.AscopsError, match=rf"\[came_step\] .*{message}"):
        came_step(**arguments)
    assert (param == 1).all()
    assert not any(array.any() for array in state.values())

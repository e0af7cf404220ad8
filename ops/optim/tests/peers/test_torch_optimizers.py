"""The PyTorch optimizers, against came-pytorch and torch.optim."""

import copy

import came_pytorch
import pytest
import torch
from torch.testing import assert_close

import ascops
from ascops_optim.torch import CAME, KerasMomentum, RMSProp

from .training import (
    assert_equal,
    every_optimizer,
    parameters,
    params_of,
    set_gradients,
    steady,
    through_a_file,
    train,
)


def test_came_follows_came_pytorch_with_groups_and_a_scheduler():
    outcomes = []
    for kind in (CAME, came_pytorch.CAME):
        params = parameters()
        groups = [
            {"params": params[::2], "weight_decay": 0.1, "clip_threshold": 0.5},
            {"params": params[1::2], "lr": 0.003, "betas": (0.8, 0.9, 0.99)},
        ]
        optimizer = kind(groups, lr=0.01)
        train(optimizer, range(6), torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 6))
        saved = optimizer.state_dict()
        for state in saved["state"].values():
            assert state.pop("RMS").ndim == 0
        outcomes.append((params, saved))
    assert_close(*outcomes)


@pytest.mark.parametrize(
    "options", [{}, {"nesterov": True}, {"weight_decay": 0.1, "maximize": True}]
)
def test_keras_momentum_follows_sgd_at_a_constant_rate(options):
    kinds = (KerasMomentum, torch.optim.SGD)
    assert_close(*(train(k(parameters(), 0.01, 0.9, **options), range(5)) for k in kinds))


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("momentum", [0, 0.8])
@pytest.mark.parametrize(
    "options", [{}, {"alpha": 0.9, "eps": 0.5, "weight_decay": 0.1, "maximize": True}, {"eps": 0}]
)
def test_rms_prop_gives_pytorchs_numbers_and_state_under_a_scheduler(centered, momentum, options):
    outcomes = []
    for kind in (RMSProp, torch.optim.RMSprop):
        optimizer = kind(parameters(), centered=centered, momentum=momentum, **options)
        params = train(optimizer, range(6), torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5))
        outcomes.append((params, optimizer.state_dict()))
    assert outcomes[0][1]["param_groups"] == outcomes[1][1]["param_groups"]
    assert_close(*((params, saved["state"]) for params, saved in outcomes))


def test_rms_prop_does_not_drown_a_small_gradient_in_eps():
    assert steady(RMSProp, 1e-5, 1)[0].tolist() == pytest.approx([-0.0990099] * 3)


def test_rms_prop_keeps_squares_that_float16_cannot_hold():
    param, optimizer = steady(RMSProp, 1e-3, 200, torch.float16, lr=1e-4)
    exact, theirs = steady(torch.optim.RMSprop, param.grad[0].item(), 0, torch.float64, lr=1e-4)
    for _ in range(200):
        theirs.step()
        exact.data = exact.data.half().double()
    assert_equal(param, exact.half())
    assert optimizer.state[param]["square_avg"].tolist() == pytest.approx([8.67e-7] * 3, rel=1e-3)


@pytest.mark.parametrize(
    ("kind", "key", "options"),
    [(RMSProp, "square_avg", {"alpha": 0.999}), (CAME, "exp_avg_sq", {})],
)
def test_an_average_of_squares_decays_in_bfloat16_after_a_load(kind, key, options):
    param, first = steady(kind, 1, 1, torch.bfloat16, lr=0.01, **options)
    second = kind([param], lr=0.01)
    second.load_state_dict(through_a_file(first.state_dict()))
    param.grad.zero_()
    for _ in range(100):
        second.step()
    assert_close(second.state[param][key], torch.full((3,), 1e-3 * 0.999**100), rtol=1e-5, atol=0)


def test_a_centered_steady_gradient_gives_no_nan():
    assert steady(RMSProp, 0.3, 300, alpha=0.9, centered=True)[0].isfinite().all()


def test_rms_prop_takes_up_momentum_and_centering_midway():
    param, optimizer = steady(RMSProp, 2, 1, lr=1, alpha=0.5, eps=0)
    optimizer.param_groups[0].update(momentum=0.5, centered=True)
    optimizer.step()
    assert param.tolist() == pytest.approx([-2 / 2**0.5 - 2 / (3 - 1) ** 0.5] * 3)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (KerasMomentum, {}),
        (KerasMomentum, {"nesterov": True}),
        (RMSProp, {}),
        (RMSProp, {"alpha": 0, "centered": True, "eps": 1}),
        (CAME, {"betas": (0, 0, 0)}),
    ],
)
def test_with_no_momentum_it_recovers_from_an_infinite_gradient(kind, options):
    param, optimizer = steady(kind, float("inf"), 1, lr=0.1, **options)
    param.data.zero_()
    param.grad.fill_(1)
    optimizer.step()
    # As in PyTorch, an infinite square_avg that is remembered stops the element.
    stopped = kind is RMSProp and not options
    assert_equal(param, steady(kind, 1, 0 if stopped else 1, lr=0.1, **options)[0])


@every_optimizer
def test_the_layout_in_memory_changes_nothing(make):
    assert_equal(*(train(make(parameters(transposed=t)), range(3)) for t in (False, True)))


@every_optimizer
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_resumed_run_continues_bit_for_bit(make, dtype):
    first = make(parameters(dtype))
    schedule = torch.optim.lr_scheduler.OneCycleLR(first, 0.02, 9, cycle_momentum=False)
    train(first, range(3), schedule)
    params, *saved = through_a_file((params_of(first), first.state_dict(), schedule.state_dict()))
    second = make(params)
    resumed = torch.optim.lr_scheduler.OneCycleLR(second, 0.02, 9, cycle_momentum=False)
    second.load_state_dict(saved[0])
    resumed.load_state_dict(saved[1])
    assert_equal(train(second, range(3, 6), resumed), train(first, range(3, 6), schedule))
    assert_equal(second.state_dict()["state"], first.state_dict()["state"])


@every_optimizer
def test_a_step_invalidates_a_graph_that_saved_the_parameter(make):
    optimizer = make(params := parameters())
    loss = params[1].square().sum()
    train(optimizer, range(1))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@every_optimizer
def test_closures_idle_and_empty_parameters_and_compilation(make):
    used, idle, empty = (torch.ones(size, requires_grad=True) for size in (3, 3, (0, 2)))
    optimizer = make([used, idle, empty])

    def closure():
        (loss := used.sum() + empty.sum()).backward()
        return loss

    assert optimizer.step(closure).item() == 3
    twin = copy.deepcopy(optimizer)
    set_gradients([used], 0)
    set_gradients(params_of(twin)[:1], 0)
    torch.compile(lambda: optimizer.step(), backend="aot_eager")()
    twin.step()
    assert_equal(params_of(twin), [used, idle, empty])
    assert (used < 1).all()
    assert idle not in optimizer.state


def spoil_state(optimizer, param):
    state = optimizer.state[param]
    state.update({key: torch.zeros(2) for key in state if key not in ("step", "rate")})


@every_optimizer
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda o, p: setattr(p, "grad", p.grad.to_sparse()), "gradient of parameter 2.*dense"),
        (lambda o, p: setattr(p, "data", p.data.double()), "they are torch.float64 and"),
        (lambda o, p: o.param_groups[1].update(lr=float("nan")), "lr is nan"),
        (lambda o, p: setattr(p, "data", torch.ones(1).expand(p.shape)), "must overlap neither"),
        (lambda o, p: setattr(p, "grad", p.detach()), "must overlap neither"),
        (spoil_state, r"of parameter 2 of group 1 must be .*: it is \(2,\)"),
    ],
)
def test_a_refused_step_writes_nothing(make, spoil, message):
    params = parameters()
    optimizer = make([{"params": params[:2]}, {"params": params[2:]}])
    before = copy.deepcopy(train(optimizer, range(1))[:-1])
    spoil(optimizer, params[-1])
    with pytest.raises(ascops.AscopsError, match=rf"\[{type(optimizer).__name__}\] .*{message}"):
        optimizer.step()
    assert_equal(params[:-1], before)


@every_optimizer
def test_a_refused_load_changes_nothing(make):
    other, optimizer = make(parameters()[::-1]), make(parameters())
    train(other, range(2))
    train(optimizer, range(1))
    before = through_a_file(optimizer.state_dict())
    with pytest.raises(ascops.ShapeError, match="of saved parameter 0 must be"):
        optimizer.load_state_dict(other.state_dict())
    assert_equal(optimizer.state_dict(), before)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (RMSProp, "centered", "yes"),
        (RMSProp, "capturable", True),
        (RMSProp, "alpha", 1.5),
        (KerasMomentum, "dampening", 0.1),
        (KerasMomentum, "foreach", True),
        (KerasMomentum, "fused", True),
        (KerasMomentum, "differentiable", True),
        (CAME, "lr", None),
        (CAME, "betas", (0.9, 0.999)),
        (CAME, "clip_threshold", 0),
    ],
)
def test_refused_options(kind, name, value):
    with pytest.raises(ascops.ArgumentError, match=f"{name} must be"):
        kind(parameters(), **{"lr": 0.1, name: value})
    with pytest.raises(ascops.ArgumentError, match=f"{name} must be"):
        kind([{"params": parameters(), name: value}], lr=0.1)

"""Saves that pass among our optimizers and PyTorch's, and those of release 0.1.0."""

import itertools
from pathlib import Path

import came_pytorch
import pytest
import torch
from torch.testing import assert_close

import ascops
from ascops_optim.torch import CAME, KerasMomentum, RMSProp

from .training import assert_equal, parameters, params_of, steady, through_a_file, train

# Release 0.1.0 wrote these files, three steps into `train`. "later" is where its next three led.
SAVES = Path(__file__).with_name("saves")
STORED = torch.load(SAVES / "state_dicts-0.1.0.pt", weights_only=True)
OURS = {kind.__name__: kind for kind in (CAME, KerasMomentum, RMSProp)}
KIN = {CAME: came_pytorch.CAME, KerasMomentum: torch.optim.SGD, RMSProp: torch.optim.RMSprop}


def handed(first, kind):
    second = kind(params_of(first), lr=1.0)
    second.load_state_dict(through_a_file(first.state_dict()))
    return second


def opened(name, kind=None):
    params = [param.clone().requires_grad_() for param in STORED[name]["params"]]
    optimizer = (kind or OURS[name.split()[0]])(params, lr=1.0)
    optimizer.load_state_dict(through_a_file(STORED[name]["saved"]))
    return optimizer


@pytest.mark.parametrize(
    ("taker", "giver", "options"),
    [
        (CAME, came_pytorch.CAME, {}),
        (came_pytorch.CAME, CAME, {}),
        (KerasMomentum, torch.optim.SGD, {"momentum": 0.9}),
        (torch.optim.SGD, KerasMomentum, {"momentum": 0.9, "nesterov": True}),
        (RMSProp, torch.optim.RMSprop, {"momentum": 0.9, "centered": True}),
        (torch.optim.RMSprop, RMSProp, {"momentum": 0.9, "centered": True}),
        (RMSProp, torch.optim.RMSprop, {}),
        (torch.optim.RMSprop, RMSProp, {}),
    ],
)
def test_one_takes_over_from_its_kin(taker, giver, options):
    first = giver(parameters(), lr=0.01, **options)
    params, saved = through_a_file((train(first, range(3)), first.state_dict()))
    second = taker(params, lr=1.0)
    second.load_state_dict(saved)
    assert_close(train(second, range(3, 6)), train(first, range(3, 6)))
    assert saved["state"][2].keys() <= second.state_dict()["state"][2].keys()


# Saves of release 0.1.0, which every later release must open. Add to them; never edit them.
MOMENTUM = {"lr": 0.5, "momentum": 0.5, "weight_decay": 0, "maximize": False, "foreach": None}
MOMENTUM |= {"differentiable": False, "lr_in_momentum": True}
FACTORS = [f"exp_avg_{moment}_{axis}" for moment in ("sq", "res") for axis in ("row", "col")]


@pytest.mark.parametrize(
    ("kind", "group", "state", "expected"),
    [
        (
            KerasMomentum,
            MOMENTUM | {"dampening": 0, "nesterov": False, "fused": None},
            {"momentum_buffer": [[4.0]]},
            0.5 * 4 - 0.5 * 2,
        ),
        (
            RMSProp,
            MOMENTUM | {"alpha": 0.5, "eps": 0.0, "centered": False, "capturable": False},
            {"square_avg": [[28.0]], "momentum_buffer": [[4.0]]},
            -(0.5 * 4 + 0.5 * 2 / 4),
        ),
        (
            CAME,
            {
                "lr": 0.5,
                "eps": (0, 0),
                "clip_threshold": 1,
                "betas": (0.5, 1, 1),
                "weight_decay": 0,
            },
            {"exp_avg": [[3.5]], "RMS": 0.0} | dict(zip(FACTORS, [[16.0]] * 4, strict=True)),
            -0.5 * (0.5 * 3.5 + 0.5 * 2 / 4) / 4,
        ),
    ],
)
def test_opens_the_first_format(kind, group, state, expected):
    param = torch.zeros(1, 1, requires_grad=True)
    optimizer = kind([param], lr=1.0)
    state = {key: torch.tensor(value) for key, value in state.items()} | {"step": 7}
    optimizer.load_state_dict({"state": {0: state}, "param_groups": [group | {"params": [0]}]})
    param.grad = torch.full((1, 1), 2.0)
    optimizer.step()
    assert (param.item(), optimizer.state[param]["step"]) == (pytest.approx(expected), 8)


def test_momentum_survives_a_stay_with_sgd_at_another_rate():
    param, optimizer = steady(KerasMomentum, 1, 50, lr=0.1, momentum=0.9)
    optimizer = handed(optimizer, torch.optim.SGD)
    optimizer.param_groups[0]["lr"] = 0.01
    for _ in range(50):
        optimizer.step()
    param.data.zero_()
    handed(optimizer, KerasMomentum).step()
    assert param.tolist() == pytest.approx([-0.1 * (1 - 0.9**101)] * 3)


@pytest.mark.parametrize("ours", [KerasMomentum, RMSProp])
@pytest.mark.parametrize("chain", list(itertools.product([0, 1], repeat=4)), ids=str)
def test_any_chain_of_saves_is_one_run(ours, chain):
    kinds = [(ours, KIN[ours])[each] for each in chain]
    optimizer, unbroken = (kinds[0](parameters(), lr=0.01, momentum=0.9) for _ in range(2))
    for step, kind in enumerate(kinds):
        train(optimizer := handed(optimizer, kind), [step])
    assert_close(params_of(optimizer), train(unbroken, range(4)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_keras_momentum_resumes_bit_for_bit_at_a_rate_of_zero(dtype):
    first = KerasMomentum(parameters(dtype), lr=0.3, momentum=0.9)
    train(first, range(2))
    first.param_groups[0]["lr"] = 0.0
    train(first, [2])
    second = handed(first, KerasMomentum)
    assert_equal(list(second.state.values()), list(first.state.values()))


STRANGERS = [*KIN, *KIN.values(), torch.optim.Adam, torch.optim.ASGD, torch.optim.Adadelta]


@pytest.mark.parametrize(
    ("ours", "other"), [(a, b) for a in KIN for b in STRANGERS if b not in (a, KIN[a])]
)
@pytest.mark.parametrize("steps", [0, 1])
def test_another_optimizers_save_is_refused_by_name(ours, other, steps):
    options = {"momentum": 0.9} if "momentum" in other(parameters(), lr=0.1).defaults else {}
    train(first := other(parameters(), lr=0.1, **options), range(steps))
    with pytest.raises(ascops.ArgumentError, match=f"must be a save of {ours.__name__} or of"):
        handed(first, ours)


@pytest.mark.parametrize("name", [name for name in STORED if name != "RMSProp annealed"])
def test_a_stored_run_goes_on_as_it_would_have(name):
    optimizer = handed(first := opened(name), type(first))
    (group,), (stored,) = (
        optimizer.state_dict()["param_groups"],
        STORED[name]["saved"]["param_groups"],
    )
    assert group == {key: value for key, value in stored.items() if key != "lr_in_momentum"}
    assert_close(train(optimizer, range(3, 6)), STORED[name]["later"])
    assert [state["step"] for state in optimizer.state.values()] == [6, 6]


@pytest.mark.parametrize("name", ["RMSProp momentum", "KerasMomentum float32"])
def test_a_pickled_optimizer_goes_on_too(name):
    optimizer = torch.load(SAVES / f"{name.split()[0]}-0.1.0.pickle.pt", weights_only=False)
    assert_close(train(optimizer, range(3, 6)), STORED[name]["later"])


def test_a_rate_that_had_run_down_does_not_blow_up_the_buffer():
    optimizer, stored = opened("RMSProp annealed"), STORED["RMSProp annealed"]["saved"]["state"]
    assert optimizer.param_groups[0]["eps"] == 1e-8
    for key, state in optimizer.state_dict()["state"].items():
        assert_close(state["momentum_buffer"], stored[key]["momentum_buffer"] / 0.01)


def test_the_old_mark_means_nothing_once_pytorch_has_passed_it_on():
    theirs = opened("RMSProp momentum", torch.optim.RMSprop)
    train(theirs, [3])
    assert_equal(handed(theirs, RMSProp).state_dict()["state"], theirs.state_dict()["state"])


def test_a_stored_save_of_one_is_refused_by_the_other():
    with pytest.raises(ascops.ArgumentError, match=r"\[KerasMomentum\].*has no dampening"):
        opened("RMSProp momentum", KerasMomentum)

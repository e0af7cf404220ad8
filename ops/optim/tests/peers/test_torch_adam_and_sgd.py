"""Adam, AdamW and SGD against PyTorch's. test_torch_optimizers.py has what all optimizers share."""

import copy
from pathlib import Path

import came_pytorch
import pytest
import torch
from torch.testing import assert_close
from torch.testing._internal.common_optimizers import optim_db

import ascops
import ascops_optim.torch as ours

from .training import (
    assert_equal,
    parameters,
    params_of,
    set_gradients,
    steady,
    through_a_file,
    train,
)

_ADAMS = (
    {},
    {"amsgrad": True, "betas": (0.8, 0.5), "weight_decay": 0.3, "foreach": True},
    {"maximize": True, "weight_decay": 0.3, "eps": 0.1, "fused": True},
)
_SGDS = (
    {"weight_decay": 0.3},
    {"momentum": 0.9, "dampening": 0.25, "foreach": True},
    {"momentum": 0.9, "nesterov": True, "maximize": True, "weight_decay": 0.3, "fused": True},
)
every_setting = pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, options) for name in ("Adam", "AdamW") for options in _ADAMS),
        ("Adam", {"weight_decay": 0.3, "decoupled_weight_decay": True}),
        *(("SGD", options) for options in _SGDS),
    ],
    ids=str,
)


def both(name):
    return getattr(ours, name), getattr(torch.optim, name)


@every_setting
def test_pytorchs_numbers_and_state_with_groups_a_scheduler_and_a_late_parameter(name, options):
    outcomes = []
    for kind in both(name):
        params = parameters()
        optimizer = kind([{"params": params[:3]}, {"params": params[3:]}], **options)
        cycles = name != "SGD" or "momentum" in options
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, [0.1, 0.02], 9, cycle_momentum=cycles
        )
        if not (name == "SGD" and "fused" in options):  # PyTorch's then fails on the late one.
            set_gradients(params[:2], 9)
            optimizer.step()
        outcomes.append((train(optimizer, range(6), schedule), optimizer.state_dict()))
    assert outcomes[0][1]["param_groups"] == outcomes[1][1]["param_groups"]
    assert_close(*((params, saved["state"]) for params, saved in outcomes), rtol=2e-6, atol=1e-6)


@pytest.mark.parametrize("name", ["Adam", "AdamW", "SGD"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_pytorchs_own_samples(name, dtype):
    """In 16 bits PyTorch rounds after every operation, so its float32 step is the judge."""
    (info,) = (each for each in optim_db if each.optim_cls.__name__ == name)
    samples = info.optim_inputs_func(device="cpu", dtype=dtype)
    assert samples
    for sample in samples:
        narrow = parameters(dtype)
        wide = [param.detach().float().clone() for param in narrow]
        optimizers = [
            k(p, **sample.kwargs) for k, p in zip(both(name), (narrow, wide), strict=True)
        ]
        for step in range(4):
            set_gradients(narrow, step)
            for param, twin in zip(narrow, wide, strict=True):
                twin.copy_(param.detach()).grad = param.grad.float()
            for optimizer in optimizers:
                optimizer.step()
            assert_close(narrow, [twin.to(dtype) for twin in wide])
            for state in optimizers[1].state.values():
                if name == "SGD":  # Its buffer has the parameter's dtype.
                    state["momentum_buffer"].copy_(state["momentum_buffer"].to(dtype))


@every_setting
@pytest.mark.parametrize("order", [1, -1], ids=["to PyTorch", "from PyTorch"])
def test_saves_pass_both_ways(name, options, order):
    writer, reader = both(name)[::order]
    first = writer(parameters(), lr=0.05, **options)
    second = reader(copy.deepcopy(train(first, range(3))))
    second.load_state_dict(through_a_file(first.state_dict()))
    assert_close(train(second, range(3, 6)), train(first, range(3, 6)))


@pytest.mark.parametrize("name", ["Adam", "SGD"])
@pytest.mark.parametrize(
    "other",
    [
        came_pytorch.CAME,
        torch.optim.RMSprop,
        torch.optim.NAdam,
        torch.optim.RAdam,
        torch.optim.Adamax,
    ],
)
def test_another_optimizers_save_is_refused(name, other):
    with pytest.raises(ascops.ArgumentError, match=f"must be a save of {name} or"):
        getattr(ours, name)(parameters()).load_state_dict(other(parameters(), 0.1).state_dict())


def test_adamw_does_not_take_adams_decay_for_its_own():
    optimizer = ours.AdamW(parameters())
    with pytest.raises(ascops.ArgumentError, match="load it into Adam"):
        optimizer.load_state_dict(torch.optim.Adam(parameters(), weight_decay=0.1).state_dict())
    optimizer.load_state_dict(torch.optim.Adam(parameters()).state_dict())
    assert optimizer.param_groups[0]["decoupled_weight_decay"]


def test_sgd_reads_keras_momentums_saves_but_not_the_first_releases():
    keras = ours.KerasMomentum(parameters(), 0.1, 0.9)
    sgd = ours.SGD(copy.deepcopy(train(keras, range(3))))
    sgd.load_state_dict(keras.state_dict())
    assert_close(train(sgd, range(3, 6)), train(keras, range(3, 6)))
    stored = torch.load(Path(__file__).with_name("saves") / "state_dicts-0.1.0.pt")
    old = next(each for name, each in stored.items() if name.startswith("KerasMomentum"))
    with pytest.raises(ascops.ArgumentError, match="load it into KerasMomentum"):
        ours.SGD(old["params"]).load_state_dict(old["saved"])


@pytest.mark.parametrize("step", [None, -1, 0.5, torch.ones(2), "3"], ids=repr)
def test_a_bad_count_of_steps_is_refused(step):
    param, optimizer = steady(ours.Adam, 1, 1)
    before, optimizer.state[param]["step"] = param.clone(), step
    for action in (optimizer.step, lambda: optimizer.load_state_dict(optimizer.state_dict())):
        with pytest.raises(ascops.ArgumentError, match=r"\[Adam\] step of .* must be a whole"):
            action()
    assert_equal(param, before)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_averages_of_squares_are_float32(dtype):
    param, optimizer = steady(ours.AdamW, 2**-12, 100, dtype, amsgrad=True)
    for key in ("exp_avg_sq", "max_exp_avg_sq"):
        expected = torch.full((3,), 2**-24 * (1 - 0.999**100))
        assert_close(optimizer.state[param][key], expected, rtol=1e-5, atol=0)
    assert param.tolist() == pytest.approx([-0.1] * 3, rel=0.05)


@pytest.mark.parametrize("name", ["AdamW", "SGD"])
@pytest.mark.parametrize("fused", [None, True])
def test_a_grad_scaler_unscales_and_skips(name, fused):
    outcomes = []
    for kind in both(name):
        param = torch.ones(5, requires_grad=True)
        optimizer, scaler = kind([param], 0.1, fused=fused), torch.amp.GradScaler("cpu")
        for factor in (1, torch.inf, 3):
            optimizer.zero_grad()
            scaler.scale(factor * param.square().sum()).backward()
            scaler.step(optimizer)
            scaler.update()
        outcomes.append((param, scaler.get_scale(), optimizer.state_dict()["state"]))
    assert_close(*outcomes)


class Counting(ascops.CpuBackend):
    plans = launches = 0

    def prepare(self, operator, plan):
        run = super().prepare(operator, plan)
        self.plans += 1

        def counted(arrays):
            self.launches += len(plan.launches)
            run(arrays)

        return counted


@pytest.mark.parametrize("name", ["AdamW", "SGD"])
def test_a_step_is_one_launch_and_a_schedule_needs_no_new_plan(name):
    optimizer = getattr(ours, name)(parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, 9)
    train(optimizer, range(1), schedule)
    with ascops.using(backend := Counting()):
        train(optimizer, range(1, 6), schedule)
    assert (backend.plans, backend.launches) == (1, 5)


def test_more_parameters_than_a_list_holds_in_mixed_dtypes():
    params = [torch.ones(1, dtype=torch.bfloat16), *(torch.ones(1) for _ in range(4100))]
    for param in params:
        param.grad = torch.ones_like(param)
    ours.SGD(params, 0.25).step()
    assert {param.item() for param in params} == {0.75}


@pytest.mark.parametrize("name", ["AdamW", "SGD"])
def test_a_refusal_by_a_later_launch_writes_nothing(name):
    first, shared = torch.ones(3), torch.ones(4)
    optimizer = getattr(ours, name)([{"params": [first]}, {"params": [shared[:3], shared[1:]]}])
    set_gradients(params_of(optimizer), 0)
    with pytest.raises(ascops.ArgumentError, match=r"params\[1\] must not overlap params\[0\]"):
        optimizer.step()
    assert first.tolist() == [1, 1, 1]
    assert not optimizer.state


def test_nesterov_needs_momentum_as_in_pytorch():
    with pytest.raises(ascops.ArgumentError, match=r"\[SGD\] nesterov must be False without"):
        ours.SGD(parameters(), nesterov=True)

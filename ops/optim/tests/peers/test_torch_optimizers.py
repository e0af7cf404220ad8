"""The PyTorch optimizers, against came-pytorch, torch.optim and a rule written out."""

import copy
import io

import came_pytorch
import pytest
import torch
from torch.testing import assert_close

import ascops
from ascops_optim.torch import CAME, KerasMomentum, RMSProp

SHAPES = [(), (33,), (5, 7), (4, 3, 3, 2), (2, 1, 2, 1, 1, 2, 1, 3, 2)]
OURS = {
    "CAME": lambda params: CAME(params, lr=0.01, weight_decay=0.1),
    "KerasMomentum": lambda params: KerasMomentum(params, lr=0.01, momentum=0.9),
    "RMSProp": lambda params: RMSProp(params, lr=0.01, momentum=0.9),
}
every_optimizer = pytest.mark.parametrize("make", OURS.values(), ids=OURS)


def parameters(dtype=torch.float32, transposed=False):
    generator = torch.Generator().manual_seed(0)
    tensors = [torch.randn(shape, generator=generator).to(dtype) for shape in SHAPES]
    if transposed:
        tensors = [t.transpose(0, -1).contiguous().transpose(0, -1) for t in tensors]
    return [tensor.requires_grad_() for tensor in tensors]


def params_of(optimizer):
    return [param for group in optimizer.param_groups for param in group["params"]]


def set_gradients(params, step):
    generator = torch.Generator().manual_seed(1 + step)
    for param in params:
        param.grad = torch.randn(param.shape, generator=generator).to(param.dtype)


def train(optimizer, steps, scheduler=None):
    for step in steps:
        set_gradients(params_of(optimizer), step)
        optimizer.step()
        if scheduler:
            scheduler.step()
    return params_of(optimizer)


def assert_equal(actual, expected):
    assert_close(actual, expected, rtol=0, atol=0)


def through_a_file(value):
    torch.save(value, file := io.BytesIO())
    file.seek(0)
    return torch.load(file, weights_only=True)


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


def test_rms_prop_follows_tensorflows_rule_under_a_scheduler():
    optimizer = RMSProp(parameters(), lr=0.01, alpha=0.9, eps=0.5, momentum=0.8)
    actual = train(optimizer, range(4), torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5))
    params = [param.detach().double() for param in parameters()]
    states = [(torch.zeros_like(param), torch.zeros_like(param)) for param in params]
    for step in range(4):
        set_gradients(params, step)
        for param, (ms, mom) in zip(params, states, strict=True):
            ms.lerp_(param.grad**2, 0.1)
            mom.mul_(0.8).add_(0.01 * 0.5**step * param.grad / (ms + 0.5).sqrt())
            param.sub_(mom)
    assert_close(actual, [param.float() for param in params])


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


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (CAME, came_pytorch.CAME, {}),
        (came_pytorch.CAME, CAME, {}),
        (KerasMomentum, torch.optim.SGD, {"momentum": 0.9}),
        (RMSProp, torch.optim.RMSprop, {"momentum": 0.9, "eps": 0}),
        (RMSProp, torch.optim.RMSprop, {"eps": 0}),
    ],
)
def test_takes_over_from_what_it_replaces(ours, theirs, options):
    first = theirs(parameters(), lr=0.01, **options)
    params, saved = through_a_file((train(first, range(3)), first.state_dict()))
    second = ours(params, lr=1.0)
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
    state.update({key: torch.zeros(2) for key in state if key != "step"})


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
        (RMSProp, "centered", True),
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

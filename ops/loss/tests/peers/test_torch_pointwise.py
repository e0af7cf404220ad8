"""The point-wise losses against PyTorch's, and with its other machinery."""

import copy
import math
import pickle

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import ascops
import ascops_loss.torch as ours

MODULES = {
    "MSELoss": {},
    "L1Loss": {"reduction": "sum"},
    "SmoothL1Loss": {"beta": 0.3},
    "HuberLoss": {"delta": 0.2},
    "BCELoss": {"weight": torch.linspace(1, 2, 6).view(6, 1, 1)},
    "BCEWithLogitsLoss": {"weight": torch.linspace(1, 2, 5), "pos_weight": torch.full((4, 1), 3.0)},
    "KLDivLoss": {"reduction": "batchmean", "log_target": True},
}
every_module = pytest.mark.parametrize("name", MODULES)
every_reduction = pytest.mark.parametrize("reduction", ["none", "mean", "sum"])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def twins(name, **options):
    return [getattr(each, name)(**MODULES[name] | options) for each in (ours, torch.nn)]


def images(count=3, dtype=torch.float32):
    values = torch.rand(count, 6, 4, 5) * 0.9 + 0.05
    return values.to(dtype, memory_format=torch.channels_last)


def step(function, *tensors):
    """The loss, and each tensor's gradient."""
    leaves = [each.detach().requires_grad_() for each in tensors]
    loss = function(*leaves)
    dy = (torch.arange(loss.numel()) % 7 - 3).view(loss.shape).to(loss.dtype)
    return loss, *torch.autograd.grad(loss, leaves, dy)


def assert_like_float64(actual, peer, *tensors):
    expected = step(peer, *(each.double() for each in tensors))
    assert_close(actual, tuple(e.to(a.dtype) for a, e in zip(actual, expected, strict=True)))


@pytest.mark.parametrize("name", ["mse_loss", "l1_loss", "huber_loss"])
@every_reduction
@pytest.mark.parametrize("shapes", [[(7, 9), (7, 9)], [(7, 1), (9,)], [(7, 9), (9,)]], ids=str)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_weights_and_broadcast_tensors_get_gradients(name, reduction, shapes):
    def of(module):
        return lambda x, t, w: getattr(module, name)(x, t, reduction=reduction, weight=w)

    tensors = torch.randn(shapes[0]), torch.randn(shapes[1]), torch.rand(shapes[0])
    assert_like_float64(step(of(ours), *tensors), of(F), *tensors)


@pytest.mark.parametrize("shapes", [[(7, 9), (9,)], [(9,), (7, 9)], [(), (3,)], [(), ()]], ids=str)
def test_batchmean_divides_by_the_inputs_first_size(shapes):
    tensors, (mine, peer) = [torch.randn(shape) for shape in shapes], twins("KLDivLoss")
    assert_like_float64(step(mine, *tensors), peer, *tensors)


def test_broadcasting_warns_and_the_old_arguments_work():
    x, target = torch.randn(3, 1), torch.randn(3)
    with pytest.warns(UserWarning, match=r"input is \(3, 1\) and target is \(3,\)") as caught:
        ours.mse_loss(x, target)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="reduction='sum'"):
        assert_close(ours.l1_loss(x[:, 0], target, False), (x[:, 0] - target).abs().sum())


def test_l1_passes_over_masked_nans_as_pytorch_does():
    x, target = torch.randn(100), torch.randn(100).index_fill(0, torch.tensor([1, 99]), math.nan)
    mine, peer = (
        step(lambda x, m=m: m.l1_loss(x, target, reduction="none").nansum(), x) for m in (ours, F)
    )
    assert_close(mine, peer)


@every_module
@pytest.mark.parametrize("reduction", ["none", "sum"])
def test_channels_stay_last_and_pytorch_makes_no_pass(name, reduction):
    calls = []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            whole = [each for each in args if getattr(each, "ndim", 0) == 4 and len(each) == 3]
            if whole and not function.is_view:
                calls.append((function.namespace, all(each.is_contiguous() for each in whole)))
            return function(*args, **(kwargs or {}))

    mine, peer = twins(name, reduction=reduction)
    x, target = images(dtype=torch.bfloat16).requires_grad_(), images().requires_grad_()
    dy = images() if reduction == "none" else torch.ones(())
    with Watching():
        loss = mine(x, target)
        grads = torch.autograd.grad(loss, (x, target), dy)
    assert {each.stride() for each in (loss, *grads) if each.ndim} == {x.stride()}
    assert calls == [("ascops", True)] * 2
    assert_like_float64(step(mine, x, target), peer.double(), x, target)


@every_module
@pytest.mark.parametrize("reduction", ["none", "sum"])
def test_autocast_gives_float32(name, reduction):
    mine, peer = twins(name, reduction=reduction)
    tensors = images(dtype=torch.bfloat16), images(dtype=torch.bfloat16)
    with torch.autocast("cpu"):
        actual = step(mine, *tensors)
        assert actual[0].dtype == peer(*tensors).dtype == torch.float32
    assert_like_float64(actual, peer.double(), *tensors)


@every_module
def test_a_scaler_and_checkpointing(name):
    x, target = images(), images()

    def train(criterion):
        weight = torch.full((), 0.5, requires_grad=True)
        optimizer, scaler = torch.optim.SGD([weight], 1e-3), torch.amp.GradScaler("cpu", 2.0**20)
        for _ in range(16):  # The first steps overflow.
            optimizer.zero_grad()
            with torch.autocast("cpu", torch.float16):
                loss = checkpoint(criterion, (x * weight).half(), target, use_reentrant=False)
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
        assert weight != 0.5
        return weight, scaler.get_scale()

    assert_close(*map(train, twins(name)))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compiled_graph_trains_on_every_batch(backend):
    def together(criteria):
        return lambda x, target: torch.stack([each(x, target) for each in criteria])

    mine, peer = map(together, zip(*map(twins, MODULES), strict=True))
    torch.compiler.reset()
    compiled = torch.compile(mine, backend=backend, fullgraph=True, dynamic=True)
    for count in (2, 7):
        tensors = images(count), images(count)
        with torch.compiler.set_stance("default" if count == 2 else "fail_on_recompile"):
            assert_close(step(compiled, *tensors), step(peer, *tensors))


@every_module
@pytest.mark.parametrize("how", ["export", "fx"])
def test_a_traced_loss_still_trains(name, how):
    mine, peer = twins(name)
    if how == "fx":
        traced = torch.fx.symbolic_trace(mine)
    else:
        dynamic = [{0: torch.export.Dim("batch", min=2)}] * 2
        traced = torch.export.export(mine, (images(), images()), dynamic_shapes=dynamic).module()
    tensors = images(4), images(4)
    assert_close(step(traced, *tensors), step(peer, *tensors))


def test_swap_keeps_options_and_buffers():
    model = torch.nn.ModuleDict({name: twins(name)[1] for name in MODULES})
    stock = copy.deepcopy(model)
    assert set(ascops.torch.swap(model).swapped) == set(MODULES)
    assert_close(model.state_dict(), stock.state_dict())
    tensors = images(), images()
    for name, module in pickle.loads(pickle.dumps(model)).items():
        assert type(module) is getattr(ours, name)
        assert_close(step(module, *tensors), step(stock[name], *tensors))


def test_other_dtypes_that_pytorch_takes():
    x, labels, weight = torch.rand(4, 3), torch.randint(2, (4, 3)), torch.rand(3).double()
    for name, arguments in [
        ("l1_loss", (x.half(), labels)),
        ("mse_loss", (x.half(), x.bfloat16())),
        ("binary_cross_entropy_with_logits", (x, labels.float(), weight)),
        ("binary_cross_entropy", (x, labels.float(), labels.bool())),
    ]:
        assert_close(getattr(ours, name)(*arguments), getattr(F, name)(*arguments))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: ours.binary_cross_entropy(x + 1, x), r"from 0 to 1: x\[0, 0\] is 2"),
        (lambda x: ours.binary_cross_entropy(x, -x), r"from 0 to 1: y\[0, 0\] is -1"),
        (lambda x: ours.binary_cross_entropy(x, x[0]), "target must have the shape of input"),
        (lambda x: ours.binary_cross_entropy(x, x, x.clone().requires_grad_()), "no gradient"),
        (lambda x: ours.binary_cross_entropy_with_logits(x, x, x.T), "weight must broadcast"),
        (lambda x: ours.mse_loss(x, x, weight=x[0]), "weight must have the shape of input"),
        (lambda x: ours.mse_loss(x, x.T), r"target is \(4, 2\), input is \(2, 4\)"),
        (lambda x: ours.l1_loss(x, x.double()), r"cast it with target.float\(\)"),
        (lambda x: ours.smooth_l1_loss(x, x, beta=-1), "beta is -1"),
        (lambda x: ours.huber_loss(x, x, delta=0), "delta must be above 0"),
        (lambda x: ours.kl_div(x, x, reduction="batch"), "'batchmean': reduction is 'batch'"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ascops.AscopsError, match=message):
        attempt(torch.ones(2, 4))

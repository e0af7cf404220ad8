"""The norms in a training step: their layouts, PyTorch's other machinery, and clipping."""

import copy
import math

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import ascops
import ascops_norm.torch as ours

LAYERS = {
    "LayerNorm": (5,),
    "BatchNorm2d": (6,),
    "GroupNorm": (3, 6),
    "InstanceNorm2d": (6, 1e-5, 0.1, True, True),
}
every_layer = pytest.mark.parametrize("name", LAYERS)
CLOSE = {"rtol": 1e-4, "atol": 1e-4}


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def twins(name, **options):
    mine, peer = (getattr(m, name)(*LAYERS[name], **options) for m in (ours, torch.nn))
    for parameter in peer.parameters():
        parameter.detach().uniform_(0.5, 2)
    mine.load_state_dict(peer.state_dict())
    return mine, peer


def images(count=3, memory_format=torch.channels_last):
    return torch.randn(count, 6, 4, 5).contiguous(memory_format=memory_format)


def step(layer, x, run=None):
    x = x.detach().requires_grad_()
    y = (run or layer)(x).relu_()
    dy = (torch.arange(y.numel()) % 7 - 3).view(y.shape).to(y.dtype)
    grads = torch.autograd.grad(y, [x, *layer.parameters()], dy)
    return [each.clone() for each in (y, *grads, *layer.buffers())]


@pytest.mark.parametrize(
    "options", [{}, {"momentum": None}, {"track_running_stats": False}, {"affine": False}]
)
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_batch_norm_trains_and_then_infers(options, memory_format):
    mine, peer = twins("BatchNorm2d", **options)
    for training in (True, True, True, False):
        x = images(3, memory_format) + 2
        assert_close(step(mine.train(training), x), step(peer.train(training), x), **CLOSE)


@pytest.mark.parametrize("name", list(LAYERS)[1:])
def test_channels_stay_last_without_a_copy(name):
    x, layouts = images().requires_grad_(), []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if args and getattr(args[0], "ndim", 0) == 4 and not function.is_view:
                layouts.append((function.namespace[:6], args[0].is_contiguous()))
            return function(*args, **(kwargs or {}))

    layer, dy = twins(name)[0], images()
    with Watching():
        y = layer(x)
        (dx,) = torch.autograd.grad(y, x, dy)
    assert y.stride() == dx.stride() == x.stride()
    # Instance norm takes its running statistics in a call of their own.
    assert layouts == [("ascops", True)] * (2 + name.startswith("Instance"))


@every_layer
def test_autocast(name):
    mine, peer = twins(name)
    x = images().bfloat16()
    with torch.autocast("cpu"):
        actual, dtype = step(mine, x), copy.deepcopy(peer)(x).dtype
    assert actual[0].dtype == dtype
    expected = step(peer.double(), x.double())
    assert_close(
        actual, [e.to(a.dtype) for a, e in zip(actual, expected, strict=True)], rtol=1e-2, atol=1e-4
    )


@every_layer
def test_checkpointing(name):
    def run(layer):
        block = torch.nn.Sequential(layer, torch.nn.SiLU())
        return step(layer, x, lambda x: checkpoint(block, x, use_reentrant=False))

    x = images()
    assert_close(*map(run, twins(name)), **CLOSE)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compiled_graph_trains_on_every_batch(backend):
    mine, peer = (torch.nn.Sequential(*each) for each in zip(*map(twins, LAYERS), strict=True))
    torch.compiler.reset()
    compiled = torch.compile(mine, backend=backend, fullgraph=True, dynamic=True)
    for count in (2, 7):
        x = images(count)
        with torch.compiler.set_stance("default" if count == 2 else "fail_on_recompile"):
            assert_close(step(mine, x, compiled), step(peer, x), **CLOSE)


@every_layer
@pytest.mark.parametrize("how", ["export", "fx"])
def test_a_traced_layer_still_trains(name, how):
    mine, peer = twins(name)
    if how == "fx":
        traced = torch.fx.symbolic_trace(mine)
    else:
        dynamic = [{0: torch.export.Dim("batch", min=2)}]
        traced = torch.export.export(mine, (images(),), dynamic_shapes=dynamic).module()
    x = images(4)
    assert_close(step(traced, x)[:2], step(peer, x)[:2], **CLOSE)
    used = traced.state_dict()
    assert_close(dict(used), {key: peer.state_dict()[key] for key in used}, **CLOSE)


@every_layer
def test_forward_mode_is_refused_before_anything_changes(name):
    layer = twins(name)[0]
    before = copy.deepcopy(layer.state_dict())
    with pytest.raises((ascops.ArgumentError, RuntimeError), match=r"forward-mode|functorch"):
        torch.func.jvp(layer, (images(),), (images(),))
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="forward-mode"):
        layer(torch.autograd.forward_ad.make_dual(images(), images()))
    assert_close(layer.state_dict(), before)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: ours.layer_norm(x, (4,), bias=[0] * 4), r"\[layer_norm\] bias must be a tensor"),
        (lambda x: ours.layer_norm(x, (3,)), r"input is \(2, 4\)"),
        (lambda x: ours.add_rms_norm(x, 1, (4,)), "residual must be a tensor"),
        (lambda x: ours.group_norm(x.numpy(), 2), r"\[group_norm\] input must be a tensor"),
        (lambda x: ours.group_norm(x, 3), "num_groups is 3"),
        (lambda x: ours.instance_norm(x), "more than 1 spatial element"),
        (lambda x: ours.batch_norm(x[:1], None, None, training=True), "more than 1 value"),
        (lambda x: ours.batch_norm(x, x[0], None, training=True), "running_var is None"),
        (lambda x: ours.batch_norm(x, x[0], 1.0, training=True), "running_var must be a tensor"),
        (lambda x: ours.clip_grad_norm_([x, 1], 1), r"parameters\[1\] must be a tensor"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt(torch.ones(2, 4))


def test_add_rms_norm():
    x, residual, weight = leaves = [torch.randn(s, requires_grad=True) for s in ((3, 8), (3, 8), 8)]
    mine = ours.add_rms_norm(x, residual, (8,), weight)
    peer = F.rms_norm(x + residual, (8,), weight), x + residual
    assert_close(mine, peer)
    assert_close(*(torch.autograd.grad((y * total).sum(), leaves) for y, total in (mine, peer)))


def with_gradients(dtype, *grads):
    parameters = [torch.zeros_like(grad, dtype=dtype, requires_grad=True) for grad in grads]
    for parameter, grad in zip(parameters, grads, strict=True):
        parameter.grad = grad.to(dtype, copy=True)
    return parameters


@pytest.mark.parametrize("norm_type", [2, 1, 0, 0.5, 4, "inf", -math.inf])
@pytest.mark.parametrize("max_norm", [0.001, 1e9, math.inf])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_clipping(norm_type, max_norm, dtype):
    grads = [each.to(dtype) for each in (images(), torch.randn(70_001), torch.randn(()))]
    mine, peer = with_gradients(dtype, *grads), with_gradients(torch.float64, *grads)
    total = ours.clip_grad_norm_([*mine, torch.ones(1)], max_norm, norm_type)
    expected = torch.nn.utils.clip_grad_norm_(peer, max_norm, norm_type)
    close = {"rtol": 1e-5 if dtype == torch.float32 else 2**-7, "atol": 0}
    assert_close(total, expected.to(dtype), **close)
    assert_close([p.grad for p in mine], [p.grad.to(dtype) for p in peer], **close)


@pytest.mark.parametrize(("dtype", "size"), [(torch.float16, 6e4), (torch.float32, 1e30)])
def test_clipping_a_gradient_whose_squares_overflow(dtype, size):
    (parameter,) = with_gradients(dtype, torch.full((4,), size))
    ours.clip_grad_norm_(parameter, 1)
    assert_close(parameter.grad, torch.full((4,), 0.5, dtype=dtype))


def test_clipping_refuses_an_infinite_norm_if_asked():
    parameters = with_gradients(torch.float32, torch.ones(2), torch.tensor([math.inf]))
    with pytest.raises(RuntimeError, match="non-finite"):
        ours.clip_grad_norm_(parameters, 1, error_if_nonfinite=True)
    assert parameters[0].grad.tolist() == [1, 1]


def test_clipping_writes_nothing_if_a_gradient_cannot_be_written():
    parameters = with_gradients(torch.float32, torch.ones(2), torch.ones(2))
    parameters[1].grad = torch.ones(1).expand(2)
    with pytest.raises(ascops.ArgumentError, match=r"\[clip_grad_norm_\] parameters\[1\].grad"):
        ours.clip_grad_norm_(parameters, 0.1)
    assert parameters[0].grad.tolist() == [1, 1]


def test_clipping_in_a_compiled_step():
    (parameter,) = with_gradients(torch.float32, torch.full((4,), 2.0))
    clip = torch.compile(lambda: 2 * ours.clip_grad_norm_([parameter], 1), backend="aot_eager")
    assert clip() == 8
    assert_close(parameter.grad, torch.full((4,), 0.5))


def test_clipping_nothing():
    with pytest.warns(UserWarning, match="empty generator"):
        assert ours.clip_grad_norm_(torch.nn.ReLU().parameters(), 1) == 0


@pytest.mark.parametrize("p", [2, 1, 3, 0.5, math.inf, -math.inf])
def test_the_gradient_of_a_norm(p):
    x = torch.tensor([[1, -3, 3, 0.5], [0, 0, 0, 0], [2, -2, 5, 7]], requires_grad=True)
    mine, peer = torch.ops.ascops.lp_norm_v2(x, p=p, axes=[1]), torch.linalg.vector_norm(x, p, 1)
    assert_close(*((y, *torch.autograd.grad(y, x, torch.arange(1.0, 4))) for y in (mine, peer)))


def test_opcheck_of_batch_norm_with_its_gradient():
    x, weight, bias = (torch.randn(size, requires_grad=True) for size in [(4, 6, 3, 5), 6, 6])
    outcome = torch.library.opcheck(
        torch.ops.ascops_norm.batch_norm_training,
        (x, weight, bias, torch.ones(2, 6)),
        {"epsilon": 1e-5, "momentum": 0.1, "format": "NCHW"},
    )
    assert set(outcome.values()) == {"SUCCESS"}


def test_instance_norm_tracks_a_variance_far_below_eps():
    x, mean, variance = torch.tensor([[[-1e-7, 1e-7]]]), torch.zeros(1), torch.zeros(1)
    ours.instance_norm(x, mean, variance, momentum=1.0)
    assert_close(variance, torch.tensor([2e-14]), rtol=1e-5, atol=0)


@pytest.mark.parametrize("recorded", [False, True])
def test_eps_may_be_a_tensor_with_or_without_gradients(recorded):
    x, eps = torch.randn(3, 5, requires_grad=recorded), torch.tensor(0.5)
    assert_close(ours.layer_norm(x, (5,), eps=eps), F.layer_norm(x, (5,), eps=0.5))


def test_a_wide_bias_keeps_a_wide_gradient_beside_a_narrow_weight():
    x, weight = torch.randn(3, 5), torch.ones(5, dtype=torch.float16)
    bias = torch.zeros(5, requires_grad=True)
    ours.layer_norm(x, (5,), weight, bias).backward(torch.full((3, 5), 30001.0))
    assert bias.grad.tolist() == [90003] * 5

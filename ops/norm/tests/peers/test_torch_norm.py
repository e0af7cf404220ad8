"""The PyTorch layers, against the ones that they replace run in float64."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

import ascops
import ascops_norm.torch as ours

F32, F16, BF16 = DTYPES = (torch.float32, torch.float16, torch.bfloat16)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def results(function, *tensors):
    """The output, and every gradient under a cotangent that all dtypes hold exactly."""
    leaves = [tensor.detach().requires_grad_() for tensor in tensors]
    y = function(*leaves)
    dy = (torch.arange(y.numel()) % 7 - 3).view(y.shape).to(y.dtype)
    parameters = list(function.parameters()) if isinstance(function, torch.nn.Module) else []
    return y, *torch.autograd.grad(y, leaves + parameters, dy)


def assert_same(function, peer, *tensors):
    if isinstance(peer, torch.nn.Module):
        peer = copy.deepcopy(peer).double()
    expected = results(peer, *(tensor.double() for tensor in tensors))
    actual = results(function, *tensors)
    assert actual[0].dtype == tensors[0].dtype
    assert_close(actual, [e.to(a.dtype) for a, e in zip(actual, expected, strict=True)])


def twins(name, *arguments, **keywords):
    """Our layer, loaded from the state of PyTorch's."""
    mine, peer = (getattr(m, name)(*arguments, **keywords) for m in (ours, torch.nn))
    for tensor in peer.state_dict().values():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 2)
    mine.load_state_dict(peer.state_dict())
    return mine.eval(), peer.eval()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("affine", [True, False])
@pytest.mark.parametrize(
    ("shape", "row"), [((33,), 33), ((3, 2, 4099), 4099), ((5, 4, 8), (4, 8)), ((0, 8), 8)]
)
def test_rms_norm(dtype, affine, shape, row):
    assert_same(*twins("RMSNorm", row, 1e-3, affine, dtype=dtype), torch.randn(shape, dtype=dtype))


@pytest.mark.parametrize(("x", "weight"), [(BF16, F32), (BF16, F16), (F32, BF16)])
def test_rms_norm_with_another_dtype_of_weight(x, weight):
    assert_same(*twins("RMSNorm", 40, 1e-6, dtype=weight), torch.randn(40, 3, dtype=x).T)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_default_epsilon_is_pytorchs(dtype):
    x = torch.full((2, 8), 3e-4, dtype=dtype)
    assert_close(ours.rms_norm(x, (8,)), F.rms_norm(x, (8,)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_result_may_be_changed_in_place(dtype):
    layer, x = ours.RMSNorm(8, dtype=dtype), torch.randn(2, 8, dtype=dtype)
    assert_close(results(lambda x: layer(x).relu_(), x), results(lambda x: layer(x).relu(), x))


def test_add_rms_norm_and_cast_have_gradients():
    def function(x1, x2, gamma):
        y, _, x = torch.ops.ascops.add_rms_norm(x1, x2, gamma, epsilon=0.1)
        return torch.ops.ascops.cast(y * x, dst_type=F32)

    def peer(x1, x2, gamma):
        return F.rms_norm(x1 + x2, (33,), gamma, 0.1) * (x1 + x2)

    assert_same(function, peer, torch.randn(4, 33), torch.randn(4, 33), torch.randn(33))
    x = torch.ones(8, dtype=BF16)
    assert_close(
        results(lambda x: torch.ops.ascops.cast(x, dst_type=F32), x),
        results(lambda x: x.float(), x),
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("affine", [True, False])
@pytest.mark.parametrize(
    ("name", "shape"),
    [("1d", (4, 5)), ("1d", (2, 5, 7)), ("2d", (2, 5, 3, 4)), ("3d", (2, 5, 2, 3, 2))],
)
@pytest.mark.parametrize("channels_last", [False, True])
def test_batch_norm(dtype, affine, name, shape, channels_last):
    mine, peer = twins(f"BatchNorm{name}", 5, 1e-2, affine=affine, dtype=dtype)
    x = torch.randn(shape, dtype=dtype)
    if channels_last:
        x = x.movedim(1, -1).contiguous().movedim(-1, 1)
    assert_same(mine, peer, x)
    assert mine(x).stride() == peer(x).stride()


def test_bn_infer_has_every_gradient_in_a_blocked_format():
    def function(*tensors):
        return torch.ops.ascops.bn_infer(*tensors, epsilon=0.1, format="NC1HWC0")

    def peer(x, *parameters):
        scale, offset, mean, variance = (F.pad(p, (0, 3)).view(2, 1, 1, 4) for p in parameters)
        return (x - mean) * scale / torch.sqrt(variance + 0.1) + offset

    assert_same(function, peer, torch.randn(2, 2, 3, 1, 4), *(torch.rand(4, 5) + 0.5))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: ours.batch_norm(x, None, None), "running_mean is None"),
        (lambda x: ours.BatchNorm2d(4).eval()(x), "expected 4D input"),
        (lambda x: ours.BatchNorm1d(3).eval()(x), r"running_mean is \(3,\), input is \(2, 4\)"),
        (lambda x: ours.rms_norm(x, (2, 4), torch.ones(4)), r"weight is \(4,\)"),
        (lambda x: ours.rms_norm(x, (1 << 40,)), r"input is \(2, 4\)"),
        (lambda x: ours.rms_norm(x, iter(int, 1), torch.ones(4)), "must be a tuple"),
        (lambda x: ours.RMSNorm(4, eps=1e39)(x), "epsilon is 1e"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt(torch.ones(2, 4))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compiled_graph_serves_every_shape(backend):
    model = torch.nn.Sequential(twins("BatchNorm1d", 6)[0], twins("RMSNorm", 40)[0])
    torch.compiler.reset()
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    for batch in (2, 3, 17):
        x = torch.randn(batch, 6, 40)
        with torch.compiler.set_stance("default" if batch == 2 else "fail_on_recompile"):
            assert_close(results(compiled, x), results(model, x))


def test_fx_traces_the_layers():
    model = torch.nn.Sequential(twins("BatchNorm1d", 8)[0], twins("RMSNorm", 8)[0])
    x = torch.randn(5, 8)
    assert torch.equal(torch.fx.symbolic_trace(model)(x), model(x))


def test_export_keeps_the_operator_and_a_dynamic_batch():
    layer, x = twins("RMSNorm", 8)[0], torch.randn(5, 8)
    program = torch.export.export(layer, (x[:2],), dynamic_shapes=[{0: torch.export.Dim("rows")}])
    assert "ascops.rms_norm" in program.graph_module.code
    assert torch.equal(program.module()(x), layer(x))


@pytest.mark.parametrize("compiled", [False, True], ids=["eager", "compiled"])
def test_the_checked_back_end_runs_forward_and_backward(compiled, monkeypatch):
    mine, peer = twins("RMSNorm", 40, 1e-6)
    if compiled:
        mine = torch.compile(mine, backend="aot_eager", fullgraph=True)
    prepared = []
    with ascops.using(backend="checked", platform="ascend910b") as target:
        prepare = target.backend.prepare

        def noted(operator, plan):
            run = prepare(operator, plan)
            return lambda arrays: (
                prepared.append((operator.name, plan.platform.name)),
                run(arrays),
            )

        monkeypatch.setattr(target.backend, "prepare", noted)
        # A shape of its own, since the core keeps what it has prepared.
        assert_same(mine, peer, torch.randn(11 + compiled, 40))
    assert prepared == [("RmsNorm", "ascend910b"), ("RmsNormGrad", "ascend910b")]

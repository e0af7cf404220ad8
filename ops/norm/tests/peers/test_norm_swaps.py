"""The replacements that `ascops.torch.swap` gets. tests/models tries transformers' own classes."""

import copy
import subprocess
import sys
import textwrap

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import ascops_norm.torch
from ascops.torch import swap

NORMED = "(w * torch.rsqrt(self.variance_epsilon + w.pow(2).mean(dim=-1, keepdim=True)))"
PROMOTING = f"{NORMED}.to(hidden_states.dtype) * self.weight"
KEEPING = f"({NORMED} * self.weight).to(hidden_states.dtype)"
SOURCE = """
import torch

class Norm(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.linspace(0.5, 2, 48))
        self.variance_epsilon = 0.25

    def forward(self, hidden_states{more}):
        w = hidden_states.to(torch.float32)
        return {result}
"""


def norm(result=PROMOTING, more=""):
    scope = {"__name__": __name__}
    exec(SOURCE.format(result=result, more=more), scope)
    return scope["Norm"]()


def both_ways(layer, x):
    y = layer(x)
    dy = torch.linspace(-1, 1, y.numel()).view_as(y).to(y.dtype)
    return y, *torch.autograd.grad(y, (x, *layer.parameters()), dy)


def served(layer, x):
    with torch.profiler.profile() as profile:
        layer(x)
    return {event.name for event in profile.events() if event.name.startswith("ascops::")}


@pytest.mark.parametrize("make", [norm, lambda: norm(KEEPING), lambda: nn.RMSNorm(48, 0.25)])
def test_the_kernel_gives_the_same_numbers_and_gradients(make):
    stock, x = make(), torch.randn(3, 5, 48, requires_grad=True)
    ours = copy.deepcopy(stock)
    assert list(swap(ours).swapped) == [""]
    assert served(ours, x) == {"ascops::rms_norm"}
    assert_close(both_ways(ours, x), both_ways(stock, x))
    compiled = torch.compile(ours, backend="aot_eager", fullgraph=True)
    assert_close(both_ways(compiled, x), both_ways(stock, x))
    assert_close(torch.export.export(ours, (x,)).module()(x), stock(x))


@pytest.mark.parametrize("result", [PROMOTING, KEEPING], ids=["promoting", "keeping"])
@pytest.mark.parametrize("weight", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_mixed_dtypes_give_the_old_dtype(result, weight, dtype):
    layer, x = norm(result).to(weight), torch.randn(3, 48).to(dtype)
    expected = layer(hidden_states=x)
    assert swap(layer).swapped
    assert_close(layer(hidden_states=x), expected, rtol=2**-6, atol=1e-5)


@pytest.mark.parametrize(
    ("result", "more"),
    [
        (PROMOTING.replace("self.weight", "(1 + self.weight)"), ""),
        (PROMOTING.replace("self.weight", "(self.weight + self.weight)"), ""),
        (PROMOTING.replace("dim=-1", "dim=0"), ""),
        (PROMOTING.replace("pow(2)", "pow(4)"), ""),
        (PROMOTING.replace("keepdim=True", "keepdim=False"), ""),
        (PROMOTING.replace("self.variance_epsilon", "1e-6"), ""),
        (PROMOTING, ", gate=None"),
        (PROMOTING, ", *, gate=None"),
        (PROMOTING, ", **ignored"),
        (f"{PROMOTING} if w else w", ""),
        (f"{PROMOTING} if torch.is_grad_enabled() else w", ""),
        (f"(torch.manual_seed(0), {PROMOTING})[1]", ""),
    ],
)
def test_another_formula_is_left(result, more):
    assert swap(norm(result, more)).left == {"": "no plugin offers a replacement"}


@pytest.mark.parametrize("shape", [(), (1,), (4, 48)])
def test_a_weight_that_is_broadcast_otherwise_is_left(shape):
    layer = norm()
    layer.weight = nn.Parameter(torch.ones(shape))
    assert swap(layer).left == {"": "its weight is not one for each element of a row"}


TRACKING = {"affine": True, "track_running_stats": True}


@pytest.mark.parametrize(
    ("stock", "rank"),
    [
        (nn.RMSNorm(4), 3),
        (nn.LayerNorm((4, 4)), 3),
        (nn.LayerNorm(4, bias=False), 2),
        (nn.GroupNorm(2, 4), 4),
        (nn.BatchNorm1d(4, momentum=None), 2),
        (nn.BatchNorm2d(4), 4),
        (nn.BatchNorm3d(4, track_running_stats=False), 5),
        (nn.InstanceNorm1d(4), 3),
        (nn.InstanceNorm2d(4, **TRACKING), 4),
        (nn.InstanceNorm3d(4, **TRACKING), 5),
    ],
    ids=lambda each: type(each).__name__ if isinstance(each, nn.Module) else each,
)
def test_pytorchs_classes_become_the_public_ones_and_train_alike(stock, rank):
    torch.manual_seed(0)
    ours = copy.deepcopy(stock)
    swap(ours)
    assert type(ours) is getattr(ascops_norm.torch, type(stock).__name__)
    for training in (True, True, False):
        x = torch.randn((4,) * rank, requires_grad=True)
        assert_close(*(both_ways(layer.train(training), x) for layer in (ours, stock)))
        assert_close(ours.state_dict(), stock.state_dict())
    assert served(ours, x)


def test_batch_norms_of_other_kinds_are_left():
    assert not swap(nn.Sequential(nn.SyncBatchNorm(4), nn.LazyBatchNorm2d())).swapped


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_what_the_report_says_stops_working_does():
    layer, x = norm(), torch.randn(3, 48, requires_grad=True)
    swap(layer)
    (dx,) = torch.autograd.grad(layer(x).square().sum(), x, create_graph=True)
    with pytest.raises(RuntimeError):
        dx.sum().backward()
    layer = nn.RMSNorm(48)
    torch.jit.script(layer)
    swap(layer)
    with pytest.raises(Exception, match="rms_norm"):
        torch.jit.script(layer)


def test_a_new_process_opens_a_pickle(tmp_path, monkeypatch):
    (tmp_path / "a_model.py").write_text(SOURCE.format(result=PROMOTING, more=""))
    monkeypatch.syspath_prepend(tmp_path)
    model, x = nn.Sequential(__import__("a_model").Norm(), nn.RMSNorm(48)), torch.randn(3, 48)
    assert len(swap(model).swapped) == 2
    torch.save((model, x, model(x)), tmp_path / "model.pt")
    script = """
        import torch, a_model
        model, x, y = torch.load("model.pt", weights_only=False)
        print(isinstance(model[0], a_model.Norm), torch.equal(model(x), y))
        print(*(layer.forward.__module__.split(".")[0] for layer in model))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.split() == ["True", "True", "ascops_norm", "ascops_norm"]

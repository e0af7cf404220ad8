"""`swap`, on replacements of this file's own: a swapped layer doubles its result."""

import copy
import functools
import pickle
import types

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrize, prune

import ascops
from ascops._registry import Registry
from ascops.torch import Replacement, _swap, swap


class Scale(nn.Module):
    def __init__(self, weighted=True):
        super().__init__()
        self.weight = nn.Parameter(torch.tensor([1.0, 2.0])) if weighted else 1
        self.register_buffer("calls", torch.tensor(0) if weighted else None)

    def forward(self, x):
        return self.product(x)

    def product(self, x):
        return x * self.weight


class Ours(Scale):
    def forward(self, x):
        return 2 * x * self.weight


class Decorated(Scale):
    def extra_repr(self):
        return "decorated"


class Exp(nn.Module):
    def forward(self, x):
        return x.exp()


X = torch.tensor([3.0, 5.0])
DOUBLED = [6.0, 20.0]


@pytest.fixture(autouse=True)
def offer(monkeypatch):
    registry = Registry()
    monkeypatch.setattr(_swap, "registry", lambda: registry)

    def offer(name, hook):
        module = types.ModuleType(name)
        module.ascops_replacements = ascops.hookimpl(hook)
        registry.load(types.SimpleNamespace(name=name, dist=None, load=lambda: module))
        assert not registry.failures

    offer("scales", lambda: [Replacement(Scale, Ours)])
    return offer


@pytest.mark.parametrize("kind", [Scale, Decorated])
def test_everything_but_the_class_stays(kind):
    layer, tied, seen = kind(), kind(), []
    tied.weight = layer.weight
    model = nn.Sequential(layer, tied, layer).eval()
    handle = layer.register_forward_hook(lambda _, inputs, y: seen.append(y.tolist()))
    before = model.state_dict(keep_vars=True)
    report = swap(model)
    assert report.swapped == {"0": "scales", "1": "scales"}
    assert list(model) == [layer, tied, layer]
    assert isinstance(layer, kind)
    assert isinstance(layer, Ours)
    assert type(layer) is type(tied)
    assert not layer.training
    after = model.state_dict(keep_vars=True)
    assert list(after) == list(before)
    assert all(after[key] is before[key] for key in before)
    layer(X)
    handle.remove()
    layer(X)
    assert seen == [DOUBLED]


def test_the_model_itself_is_swapped_once_and_keeps_its_name_and_methods():
    layer = Decorated()
    assert swap(layer).swapped == {"": "scales"}
    assert repr(layer) == "Decorated(decorated)"
    assert swap(layer).left == {"": "it is ours already"}
    assert Decorated()(X).tolist() == [3.0, 10.0]


@pytest.mark.parametrize("kind", [Scale, Decorated])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_copies_are_swapped_and_tied(kind, clone):
    model = nn.Sequential(kind(), kind())
    model[1].weight = model[0].weight
    model[0].cycle = [model[0]]
    swap(model)
    twin = clone(model)
    assert type(twin[0]) is type(model[0])
    assert twin[0].weight is twin[1].weight is not model[0].weight
    assert twin[0].cycle[0] is twin[0]
    assert twin[0](X).tolist() == DOUBLED


@pytest.mark.parametrize("kind", [Scale, Decorated])
@pytest.mark.parametrize("swap_first", [False, True])
def test_parametrizations_stay_and_can_be_removed(kind, swap_first):
    layer = kind()
    steps = [lambda: parametrize.register_parametrization(layer, "weight", Exp())]
    steps.insert(0 if swap_first else 1, lambda: swap(layer))
    for step in steps:
        step()
    expected = 2 * X * torch.tensor([1.0, 2.0]).exp()
    assert torch.equal(layer(X), expected)
    assert torch.equal(copy.deepcopy(layer)(X), expected)
    with pytest.raises(RuntimeError, match="Serialization of parametrized modules"):
        pickle.dumps(layer)
    parametrize.remove_parametrizations(layer, "weight")
    assert isinstance(layer, kind)
    assert torch.equal(pickle.loads(pickle.dumps(layer))(X), expected)


def test_pruning_stays():
    layer = prune.l1_unstructured(Scale(), "weight", 1)
    swap(layer)
    assert layer(X).tolist() == [0.0, 20.0]


def test_a_compiled_model_follows_the_swap():
    model = nn.Sequential(Decorated())
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    assert compiled(X).tolist() == [3.0, 10.0]
    assert list(swap(compiled).swapped) == ["_orig_mod.0"]
    assert compiled(X).tolist() == DOUBLED


def subclass(name):
    return type("Sub", (Scale,), {name: lambda self, x: x})()


def having(name, value):
    layer = Scale()
    setattr(layer, name, value)
    return layer


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: subclass("forward"), "the subclass has its own forward"),
        (lambda: subclass("product"), "the subclass has its own product"),
        (lambda: subclass("__reduce_ex__"), "the subclass has its own __reduce_ex__"),
        (lambda: having("forward", abs), "the instance has its own forward"),
        (lambda: having("product", abs), "the instance has its own product"),
        (lambda: having("weight", nn.UninitializedParameter()), "it has a UninitializedParameter"),
        (lambda: Scale().double(), "it has a tensor of torch.float64"),
        (lambda: Scale().to("meta"), "it has a tensor on meta"),
        (nn.ReLU, "no plugin offers a replacement"),
    ],
)
def test_what_cannot_be_reproduced_is_left(make, reason):
    model = nn.Sequential(make(), Scale().half())
    kind = type(model[0])
    report = swap(model)
    assert (report.left, list(report.swapped)) == ({"0": reason}, ["1"])
    assert type(model[0]) is kind


def test_a_layer_with_no_tensors_is_judged_by_its_neighbours():
    blocks = [nn.Sequential(nn.Linear(2, 2), nn.Sequential(Scale(False))) for _ in range(2)]
    report = swap(nn.Sequential(blocks[0].double(), blocks[1]))
    assert report.left["0.1.0"] == "it has no tensor, and lies beside a tensor of torch.float64"
    assert list(report.swapped) == ["1.1.0"]


def test_a_patched_class_is_left(monkeypatch, offer):
    offer("relus", lambda: [Replacement(nn.ReLU, Exp)])
    monkeypatch.setattr(nn.ReLU, "forward", functools.wraps(nn.ReLU.forward)(lambda self, x: x))
    assert swap(nn.ReLU()).left == {"": "ReLU.forward has been patched"}


def test_a_plugin_may_test_classes_and_object_to_modules(offer):
    def in_place(module):
        return "it works in place" if module.inplace else None

    offer("relus", lambda: [Replacement(lambda kind: kind is nn.ReLU, Exp, in_place)])
    model = nn.Sequential(nn.ReLU(), nn.ReLU(True), nn.Tanh(), nn.Tanh(), Scale())
    report = str(swap(model))
    assert "no second derivatives" in report
    assert report.splitlines()[:6] == [
        "Swapped 2",
        "  1 ReLU: relus",
        "  1 Scale: scales",
        "Left 3",
        "  1 ReLU: it works in place",
        "  2 Tanh: no plugin offers a replacement",
    ]
    assert torch.equal(model[0](X), X.exp())


def test_two_offers_for_one_class_leave_it(offer):
    offer("rival", lambda: [Replacement(Scale, Exp)])
    assert swap(Scale()).left == {"": "scales and rival each offer a replacement"}


@pytest.mark.parametrize(
    ("hook", "words"),
    [(lambda: 1 / 0, "of bad did not load: ZeroDivisionError"), (lambda: [3], "bad gave 3")],
)
def test_a_bad_plugin_is_named_and_changes_nothing(offer, hook, words):
    offer("bad", hook)
    layer = Scale()
    with pytest.raises(ascops.PluginError, match=words):
        swap(layer)
    assert type(layer) is Scale


def test_only_a_module_can_be_swapped():
    with pytest.raises(ascops.ArgumentError, match=r"\[swap\] model must be a torch.nn.Module"):
        swap([Scale()])


def test_what_may_be_slower_is_swapped_only_when_asked(offer):
    offer("slow", lambda: [Replacement(Exp, Ours, is_slower=lambda module: True)])
    assert "slower=True" in swap(Exp()).left[""]
    assert swap(Exp(), slower=True).swapped == {"": "slow"}

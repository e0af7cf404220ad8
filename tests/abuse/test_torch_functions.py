"""The PyTorch functions and optimizers, with one argument of a good call spoiled."""

import importlib
import inspect
import math

import numpy as np
import pytest

import ascops

from . import hostile
from .judge import REFUSED, assert_same, attempt

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad

PACKAGES = sorted({type(op).__module__.partition(".")[0] for op in ascops.operators()})
MODULES = [importlib.import_module(f"{package}.torch") for package in PACKAGES]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}
PUBLIC.pop("clip_grad_norm_", None)  # It works on its arguments' gradients.
FUNCTIONS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
# As in PyTorch, their random numbers are dealt out in the order of memory.
IN_MEMORY_ORDER = ("dropout", "bernoulli", "rand", "uniform_", "normal_")
WRITTEN = ("running_", "tensor", "out")
OPTIMIZERS = [name for name, each in PUBLIC.items() if hasattr(each, "add_param_group")]


def good_arguments(name):
    """By parameter name, as for the NumPy functions."""
    shapes = {
        (5, 7): "input mean std residual",
        (7,): "weight bias running_mean running_var",
        (9, 5, 7): "log_probs",
    }
    if "conv" in name:
        shapes = hostile.convolution_shapes(name)
    if name in ("uniform_", "normal_"):
        shapes = {(5, 7): "tensor"}
    if name == "instance_norm":
        shapes[5, 7, 3] = "input"
    values = {
        "normalized_shape": (7,),
        "num_groups": 1,
        "target": torch.tensor([0, 6, -100, 2, 2]),
        "targets": torch.arange(15).reshape(5, 3) % 6 + 1,
        "input_lengths": torch.full((5,), 9),
        "target_lengths": torch.tensor([3, 0, 1, 2, 3]),
        "seed": 1,
        "num_samples": 2,
        "eps": 1e-5,
    }
    if name == "rand":
        values |= {"size": (5, 7), "out": torch.empty(5, 7)}
    if name == "bernoulli":
        values["input"] = torch.linspace(0, 1, 35).view(5, 7)
    if name.startswith(hostile.POINTWISE_LOSSES):
        x = torch.linspace(0.1, 0.9, 35).view(5, 7)
        values |= {"input": x, "target": 1 - x}
        shapes = {(5, 7): "weight", (7,): "pos_weight"}
    return hostile.arguments_for(PUBLIC[name], values, shapes, torch.from_numpy)


def distortions(tensor):
    for shape in hostile.wrong_shapes(tuple(tensor.shape)):
        yield torch.ones(shape, dtype=tensor.dtype)
    for dtype in (torch.float64, torch.float16, torch.complex64, torch.bool, torch.uint8):
        yield tensor.to(dtype)
    if not tensor.is_floating_point():
        yield from (torch.full_like(tensor, value) for value in (-1, 2**31, 2**62))


def odd_values(usual):
    """Of the same type. Another gets an error from Python or PyTorch, as with their functions."""
    if isinstance(usual, torch.Tensor):
        return distortions(usual)
    if isinstance(usual, tuple):
        return [(), *((each,) * len(usual) for each in odd_values(usual[0])), (*usual, *usual)]
    if isinstance(usual, str):
        return ["", "junk"]
    integers = [0, -1, 3, 2**31, 2**62, 2**64]
    floats = [*integers, -0.5, 1e-50, 1e39, math.inf, math.nan]
    return {int: integers, float: floats, bool: [not usual]}.get(type(usual), [])


def first_result(name, arguments):
    torch.manual_seed(0)
    result = PUBLIC[name](**arguments)
    return result[0] if isinstance(result, tuple) else result


def call(name, arguments):
    return attempt(lambda: first_result(name, arguments))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_tensors_may_lie_in_any_way(name, faults):
    good = good_arguments(name)
    expected = first_result(name, good).numpy()
    for parameter, usual in good.items():
        if isinstance(usual, torch.Tensor):
            stepped = torch.stack([usual, usual], -1)[..., 1]
            turned = torch.from_numpy(np.asfortranarray(usual.numpy()))
            for value in [stepped] if name in IN_MEMORY_ORDER else [stepped, turned]:
                with faults.about(parameter, value):
                    assert_same(call(name, good | {parameter: value}).numpy(), expected)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_wrong_arguments(name, faults):
    good = good_arguments(name)
    before = {k: v.clone() for k, v in good.items() if isinstance(v, torch.Tensor)}
    for parameter, usual in good.items():
        for value in odd_values(usual):
            with faults.about(parameter, value):
                updated = {k: v.clone() for k, v in before.items() if k.startswith(WRITTEN)}
                if parameter == "inplace":
                    updated["input"] = good["input"].clone()
                result = call(name, good | updated | {parameter: value})
                assert result is REFUSED or isinstance(result, torch.Tensor)
    assert all(torch.equal(good[parameter], copy) for parameter, copy in before.items())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_is_no_tensor_is_refused_by_name(name):
    good = good_arguments(name)
    for parameter in (key for key, usual in good.items() if isinstance(usual, torch.Tensor)):
        for value in ("junk", {}, [None], np.ones(2, object)):
            with pytest.raises(ascops.AscopsError, match=rf"\[{name}\] {parameter} must"):
                PUBLIC[name](**good | {parameter: value})


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("recorded", [False, True])
def test_forward_mode_is_an_error(name, recorded):
    good = good_arguments(name)
    for parameter, usual in good.items():
        if isinstance(usual, torch.Tensor) and usual.is_floating_point():

            def function(value, parameter=parameter):
                return PUBLIC[name](**good | {parameter: value})

            with pytest.raises(ascops.ArgumentError, match="forward-mode"):
                torch.func.jacfwd(function, randomness="same")(
                    usual.clone().requires_grad_(recorded)
                )
            with forward_ad.dual_level(), pytest.raises(ascops.ArgumentError, match="forward-mode"):
                function(forward_ad.make_dual(usual, usual))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_parameter_stays_resizable_after_a_step(name):
    weight = torch.ones(5, 7, requires_grad=True)
    weight.grad = torch.ones(5, 7)
    PUBLIC[name]([weight], lr=0.1).step()
    assert all(each.untyped_storage().resizable() for each in (weight, weight.grad))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_with_a_wrong_option_steps_or_writes_nothing(name, faults):
    def step(weight, options):
        PUBLIC[name]([weight], **{"lr": 0.1} | options).step()

    for option, usual in hostile.arguments_for(PUBLIC[name], {"lr": 0.1}, {}).items():
        for value in odd_values(usual):
            weight = torch.ones(5, 7, requires_grad=True)
            weight.grad = torch.ones(5, 7)
            with faults.about(option, value):
                if attempt(step, weight, {option: value}) is REFUSED:
                    assert torch.equal(weight, torch.ones(5, 7))

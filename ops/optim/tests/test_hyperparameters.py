"""Every front function holds its hyperparameters to the same rules."""

import inspect
import math

import numpy as np
import pytest

import ascops
import ascops_optim
from ascops import FLOATS
from ascops_optim import came_state, keras_momentum_step

FRACTIONS = ("rho", "beta1", "beta2", "beta3")
NAMES = (*FRACTIONS, "lr", "momentum", "epsilon", "eps", "weight_decay", "clip_threshold")
SHAPES = {"r": 3, "c": 5, "rc": 1, "sum_square_u": 1}
CALLS = [
    (function, name)
    for function in ascops_optim.__all__
    for name in inspect.signature(getattr(ascops_optim, function)).parameters
    if name in NAMES and (function, name) != ("came_step", "eps")
]


def good_arguments(function):
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in NAMES and parameter.default is parameter.empty:
            arguments[name] = 0.5
        elif name == "state":
            arguments[name] = came_state(arguments["param"])
        elif name in ("step", "steps"):
            arguments[name] = 1
        elif parameter.default is parameter.empty or "buffers" in name:
            shape = SHAPES.get(name) or SHAPES.get(name.split("_")[-1], (3, 5))
            array = np.ones(shape, np.float32)
            arguments[name] = [array] if function.__name__.startswith("fused_") else array
    return arguments


@pytest.mark.parametrize(("function", "name"), CALLS)
def test_a_value_out_of_range_is_refused(function, name):
    function = getattr(ascops_optim, function)
    arguments = good_arguments(function)
    too_much = 0.0 if name == "clip_threshold" else 1.5 if name in FRACTIONS else math.inf
    for value in (math.nan, -0.5, too_much, np.float32([math.nan]), np.float32([0.5, 0.5]), True):
        with pytest.raises(ascops.ArgumentError, match=rf"\[{function.__name__}\] {name} must be"):
            function(**arguments | {name: value})
    assert all(np.equal(x, 1).all() for x in arguments.values() if isinstance(x, np.ndarray | list))
    function(**arguments | {name: 0.5})


@pytest.mark.parametrize("lr", [2, np.float64(2), np.int8(2), np.full((1, 1), 2, FLOATS[2])])
def test_any_kind_of_number_serves(lr):
    var, grad, accum = np.float32([[0], [1], [0]])
    keras_momentum_step(var, grad, accum, lr=lr, momentum=0.0)
    assert var[0] == -2

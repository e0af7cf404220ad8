"""Every front function, with one argument of a good call spoiled."""

import importlib
import itertools

import numpy as np
import pytest

import ascops

from . import hostile
from .judge import REFUSED, arrays_in, assert_same, attempt, plain

PACKAGES = sorted({type(op).__module__.partition(".")[0] for op in ascops.operators()})
FUNCTIONS = {
    name: getattr(package, name)
    for package in map(importlib.import_module, PACKAGES)
    for name in getattr(package, "__all__", ())
}


def good_arguments(name):
    """By parameter name, so that a new function with familiar parameters needs nothing here."""
    rng = np.random.default_rng(0)
    shapes = {
        (5, 7): "x x1 x2 dy var grad ms mom accum u m param input out "
        "exp_avg exp_avg_sq max_exp_avg_sq",
        (5,): "rstd sum_grad_r sum_u_r r",
        (7,): "gamma scale offset mean variance std sum_grad_c sum_u_c c weight",
        (1,): "sum_grad_rc sum_square_u sum_u_rc sum_r",
        (9, 5, 7): "log_probs",
    }
    values = {
        "dtype": "float32",
        "epsilon": 1e-5,
        "lr": 0.1,
        "momentum": 0.9,
        "global_shape": np.array([10, 7]),
        "seed": 1,
        **dict.fromkeys(("step", "steps"), 2),
        **{
            name: [rng.uniform(0.5, 1.5, shape).astype("f4") for shape in ((5, 7), (3,))]
            for name in ("params", "grads", "buffers", "exp_avgs", "exp_avg_sqs", "max_exp_avg_sqs")
        },
        "size": (5, 7),
        "target": np.array([0, 6, -100, 2, 2], np.int64),
        "targets": rng.integers(1, 7, (5, 3), np.int32),
        "input_lengths": np.full(5, 9, np.int32),
        "target_lengths": np.array([3, 0, 1, 2, 3], np.int32),
        "state": FUNCTIONS["came_state"](np.ones((5, 7), np.float32)),
    }
    if "conv" in name:
        shapes = hostile.convolution_shapes(name)
    if name.startswith(("layer_norm", "batch_norm", "group_norm", "lp_norm", "clip_")):
        values |= {"num_groups": 1, "max_norm": 0.5}
        shapes = {
            (5, 7): "x out" if name == "lp_norm_grad" else "x out dy",
            (7,): "gamma beta weight bias running_mean running_var save_mean save_rstd",
            (5, 1): "mean rstd",
            (): "total_norm dy" if name == "lp_norm_grad" else "total_norm",
        }
    if FUNCTIONS[name].__module__.startswith("ascops_random"):
        values |= {"offset": 3, "mask": np.arange(16, dtype=np.uint8)}
    if name.startswith(hostile.POINTWISE_LOSSES):
        values |= {each: rng.random((5, 7), "f4") for each in ("input", "target")}
        shapes = {(7,): "weight pos_weight"}
    if name == "bernoulli":
        values["p"] = rng.random((5, 7), np.float32)
    return hostile.arguments_for(FUNCTIONS[name], values, shapes)


@pytest.fixture(params=FUNCTIONS)
def name(request):
    return request.param


def call(name, arguments):
    """If it is accepted, it must return and write what it does for ordinary copies."""
    copies = plain(arguments)
    result = attempt(FUNCTIONS[name], **arguments)
    if result is not REFUSED:
        assert_same((result, arguments), (FUNCTIONS[name](**copies), copies))
    return result


def test_arrays_may_lie_in_any_way(name, faults):
    good = good_arguments(name)
    for parameter, usual in good.items():
        for value in hostile.spoiled(hostile.disguises, usual):
            with faults.about(parameter, value):
                assert call(name, plain(good) | {parameter: value}) is not REFUSED


def test_junk_is_refused(name, faults):
    good = good_arguments(name)
    for parameter, usual in good.items():
        masked = [np.ma.masked_array(usual, True)] if isinstance(usual, np.ndarray) else []
        for value in hostile.junk() + masked:
            with faults.about(parameter, value):
                assert attempt(FUNCTIONS[name], **good | {parameter: value}) is REFUSED


def test_wrong_arguments(name, faults):
    good = good_arguments(name)
    for parameter, usual in good.items():
        values = [*hostile.NUMBERS, None, (), "", (1, -1), (2**40, 2**40)]
        values += hostile.spoiled(hostile.distortions, usual)
        for value in values:
            with faults.about(parameter, value):
                call(name, plain(good) | {parameter: value})


@pytest.mark.parametrize("shift", [0, 2])
def test_two_arguments_overlap(name, shift, faults):
    """An `out` or a state may be refused. If not, it gets what it would have got by itself."""
    good = good_arguments(name)
    floats = [each for each, value in good.items() if getattr(value, "dtype", 0) == "f4"]
    for pair in itertools.permutations(floats, 2):
        arguments = plain(good)
        memory = np.linspace(0.5, 1.5, max(good[each].size for each in pair) + shift, dtype="f4")
        for each, start in zip(pair, (shift, 0), strict=True):
            arguments[each] = memory[start:][: good[each].size].reshape(good[each].shape)
        copies = plain(arguments)
        with faults.about(" over ".join(pair)):
            if (result := attempt(FUNCTIONS[name], **arguments)) is not REFUSED:
                assert_same(result, FUNCTIONS[name](**copies))
    faults.tried += 1  # Or it has only one array of floats.


def test_views_far_larger_than_memory(name, faults):
    good = {k: v for k, v in good_arguments(name).items() if k not in ("out", "size")}
    for size in hostile.sizes_in(good.values()):
        for dtype in ("f4", "f2", ">f4"):
            cast = [v.astype(dtype) if getattr(v, "dtype", 0) == "f4" else v for v in good.values()]
            if all(array.shape.count(size) < 2 for array in arrays_in(cast)):
                arguments = dict(zip(good, hostile.stretched(cast, size, 1 << 36), strict=True))
                with faults.about(f"every {size} in {dtype}"):
                    result = attempt(FUNCTIONS[name], **arguments)
                    # A loss that reads one class of each row has an answer.
                    assert result is REFUSED or (name, size) == ("nll_loss", 7)
    faults.tried += name == "uniform"  # It reads no array.

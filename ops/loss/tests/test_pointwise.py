"""The point-wise losses on NumPy arrays."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ascops
import ascops_loss as losses
from ascops import ArgumentError, DTypeError, ShapeError, TensorDesc
from ascops_devkit.testing import assert_matches_reference

NAMES = ["mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "kl_div"]
NAMES += ["binary_cross_entropy", "binary_cross_entropy_with_logits"]
X = np.full((2, 3), 0.5, np.float32)
INF = math.inf


def floats(*values, dtype="float32"):
    return np.array(values, dtype)


@pytest.fixture(params=[1, 50], ids=["tail", "steps"])
def times(request):
    """So that values meet both the joined steps of `cpu` and what finishes them."""
    return request.param


@pytest.mark.parametrize(
    ("dtype", "error"), [("float16", 300), ("bfloat16", 1.5 * 2**64), ("float32", 1.5 * 2**64)]
)
def test_a_square_does_not_overflow_before_the_mean(dtype, error, times):
    x = np.tile(floats(error, 0, 0, 0, dtype=dtype), times)
    loss = losses.mse_loss(x, np.zeros_like(x))
    assert loss.dtype == dtype
    assert_allclose(float(loss), float(np.array(error**2 / 4, dtype)), rtol=1e-6)


@pytest.mark.parametrize(
    "name",
    ["l1_loss", "smooth_l1_loss", "huber_loss", "binary_cross_entropy_with_logits", "kl_div"],
)
@pytest.mark.parametrize(("dtype", "size"), [("float16", 2.0**15), ("float32", 2.0**127)])
def test_a_sum_does_not_overflow_before_the_mean(name, dtype, size):
    x = np.full(256, -size, dtype)
    assert getattr(losses, name)(x, np.ones_like(x)) == size


def test_saturated_logits(times):
    x, target = np.tile(floats(-200, 0, 20), times), np.tile(floats(1, 0, 1), times)
    loss, grad = losses.binary_cross_entropy_with_logits_and_grad(
        x, target, reduction="none", pos_weight=floats(3)
    )
    assert_allclose(loss, [600, 0.693147, 6.18346e-9] * times, rtol=1e-6)
    assert_allclose(grad, [-3, 0.5, -6.18346e-9] * times, rtol=1e-6)


def test_logits_are_accurate_to_a_few_roundings():
    x = np.linspace(-80, 80, 100_001, dtype=np.float32)
    loss, grad = losses.binary_cross_entropy_with_logits_and_grad(x, floats(0), reduction="none")
    assert_allclose(loss, np.logaddexp(0, x.astype(float)), rtol=4e-7)
    assert_allclose(grad, 1 / (1 + np.exp(-x.astype(float))), rtol=4e-7)


def test_an_infinite_logit_costs_nothing_if_it_is_right(times):
    x, target = np.tile(floats(INF, -INF, INF, -INF), times), np.tile(floats(1, 0, 0, 1), times)
    loss, grad = losses.binary_cross_entropy_with_logits_and_grad(x, target, reduction="none")
    assert_array_equal(loss, [0, 0, INF, INF] * times)
    assert_array_equal(grad, [0, 0, 1, -1] * times)


@pytest.mark.parametrize("log_target", [False, True])
def test_a_probability_of_0_times_an_infinity_is_0(log_target, times):
    with np.errstate(divide="ignore"):
        x, p = np.log(np.tile(floats(0.25, 0.75, 0), times)), np.tile(floats(0.5, 0.5, 0), times)
        target = np.log(p) if log_target else p
    loss, grad = losses.kl_div_and_grad(x, target, reduction="sum", log_target=log_target)
    assert_allclose(loss, 0.143841 * times, rtol=1e-6)
    assert_allclose(grad, -p, rtol=1e-6)
    x[-1] = np.nan
    assert np.isnan(losses.kl_div(x, target, log_target=log_target))


def test_probabilities_at_and_near_the_ends(times):
    x, target = np.tile(floats(0, 1, 0, 1, 1e-12), times), np.tile(floats(0, 1, 1, 0, 0), times)
    loss, grad = losses.binary_cross_entropy_and_grad(x, target, reduction="none")
    assert_allclose(loss, [0, 0, 100, 100, 1e-12] * times, rtol=1e-6)
    assert_allclose(grad, [0, 0, -1e12, 1e12, 1] * times, rtol=1e-6)


@pytest.mark.parametrize("dtype", ascops.FLOATS, ids=str)
@pytest.mark.parametrize("value", [-0.25, 1.5, INF, math.nan])
def test_what_is_no_probability_is_refused(dtype, value):
    good, bad = floats(-0.0, 1, 0, dtype=dtype), floats(-0.0, 1, value, dtype=dtype)
    assert losses.binary_cross_entropy(good, good) == 0
    for name, arrays in (("input", (bad, good)), ("target", (good, bad))):
        with pytest.raises(ArgumentError, match=rf"from 0 to 1: {name}\[2\] is {value}"):
            losses.binary_cross_entropy_and_grad(*arrays)
    out = np.full((), 7, dtype)
    with pytest.raises(ArgumentError, match=rf"\[BinaryCrossEntropy\] .* y\[2\] is {value}"):
        ascops.get("BinaryCrossEntropy")(good, bad, out=(out,))
    assert out == 7


def test_distances_by_hand():
    x, zero, weight = floats(1, -3), floats(0), floats(3, 1)
    for (loss, grad), expected in [
        (losses.mse_loss_and_grad(x, zero, weight=weight), [3, 1.5, -1.5]),
        (losses.l1_loss_and_grad(x, zero, weight=weight, grad_output=4), [1.5, 3, -1]),
        (losses.smooth_l1_loss_and_grad(x, zero, beta=2), [1.125, 0.25, -0.5]),
        (losses.smooth_l1_loss_and_grad(x, zero, beta=1e-40), [2, 0.5, -0.5]),
        (losses.huber_loss_and_grad(x, zero, delta=2, weight=weight), [2.75, 1.5, -1]),
        (losses.huber_loss_and_grad(x, zero, delta=INF, reduction="sum"), [5, 1, -3]),
    ]:
        assert [loss, *grad] == expected


def test_a_mean_of_many_small_gradients_is_not_lost_in_float16():
    x = np.ones(1 << 17, np.float16)
    _, grad = losses.mse_loss_and_grad(x, np.zeros_like(x), grad_output=2.0**17)
    assert_array_equal(grad, 2)


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_batch(name):
    x, function = np.zeros((0, 3), np.float32), getattr(losses, f"{name}_and_grad")
    loss, grad = function(x, x)
    assert np.isnan(loss)
    assert grad.shape == (0, 3)
    assert function(x, x, reduction="sum")[0] == 0


def test_every_way_to_broadcast_two_weights():
    rng, shape = np.random.default_rng(0), (5, 3, 7, 9)
    x = rng.standard_normal(shape, np.float32)
    shapes = list(itertools.product(*((1, size) for size in shape)))
    for first, second in zip(shapes, shapes[5:] + shapes[:5], strict=True):
        weights = rng.random(first, np.float32), rng.random(second).astype(np.float16)
        operator = ascops.get("SigmoidCrossEntropyWithLogitsV2")
        assert_matches_reference(operator, x, rng.random(shape, "f4"), *weights, reduction="none")


@pytest.mark.parametrize("platform", ["host", "ascend910b", "ascend950"])
def test_a_weight_for_each_class_is_not_spread_over_the_batch(platform):
    x, weight = TensorDesc((1 << 30, 10), "float16"), TensorDesc((10,), "float32")
    plan = ascops.get("SigmoidCrossEntropyWithLogitsV2").tiling(
        x, x, None, weight, platform=platform
    )
    assert sum(plan.scratch_bytes.values()) < 40_000


@pytest.mark.parametrize("name", NAMES)
def test_results_do_not_depend_on_the_number_of_threads(name):
    x, target = np.random.default_rng(0).random((2, 300_007), np.float32)

    def results(threads):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            return [each.tobytes() for each in getattr(losses, f"{name}_and_grad")(x, target)]

    assert results(1) == results(3)


def test_inference_with_unknown_sizes():
    loss, gradient = ascops.get("MseLoss"), ascops.get("L1LossGrad")
    assert loss.infer_shape((-1, -1, 4), (3, -1), (1,), reduction="none") == ((-1, 3, 4),)
    assert loss.infer_shape((-2,), (3,), reduction="none") == ((-2,),)
    assert loss.infer_shape((-2,), (-2,)) == ((),)
    assert gradient.infer_shape((), (-1, 2), (-2,), output_mask=(1, 0, 1)) == ((-1, 2), None, None)
    with pytest.raises(ShapeError, match=r"weight is \(5,\), predict is \(3,\)"):
        loss.infer_shape((-1,), (3,), (5,))


@pytest.mark.parametrize(
    ("name", "change", "error", "message"),
    [
        ("mse_loss", {"input": X.astype(float)}, DTypeError, r"input.astype\('float32'\)"),
        ("mse_loss", {"target": X[:, 0]}, ShapeError, r"target is \(2,\), input is \(2, 3\)"),
        ("l1_loss", {"input": X[:, :1], "target": X[:, 0]}, ShapeError, "target must broadcast"),
        ("l1_loss", {"reduction": "batchmean"}, ArgumentError, "reduction is 'batchmean'"),
        ("smooth_l1_loss", {"beta": -1}, ArgumentError, "beta is -1"),
        ("huber_loss", {"delta": 0}, ArgumentError, "delta must be above 0"),
        ("binary_cross_entropy_with_logits", {"pos_weight": X.T}, ShapeError, "pos_weight is"),
        ("kl_div", {"grad_output": X}, ShapeError, "grad_output is"),
    ],
)
def test_bad_arguments(name, change, error, message):
    with pytest.raises(error, match=rf"\[{name}_and_grad\] .*{message}"):
        getattr(losses, f"{name}_and_grad")(**{"input": X, "target": X} | change)

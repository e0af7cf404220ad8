"""Layer, batch and group norm on inputs that broke other libraries, and the norms of vectors."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ascops
from ascops_devkit.testing import assert_matches_reference
from ascops_norm import (
    batch_norm,
    batch_norm_grad,
    group_norm,
    layer_norm,
    layer_norm_grad,
    lp_norm,
)


def floats(values):
    return np.array(values, np.float32)


def plain(channels):
    return np.ones(channels, "f4"), np.zeros(channels, "f4")


NORMS = {
    "layer": lambda x, eps: layer_norm(x, epsilon=eps),
    "batch first": lambda x, eps: batch_norm(x[None, None], *plain(1), epsilon=eps)[0].ravel(),
    "batch last": lambda x, eps: batch_norm(np.stack([x, x], 1), *plain(2), epsilon=eps)[0][:, 0],
    "group of one": lambda x, eps: group_norm(x[None, None], *plain(1), 1, eps=eps).ravel(),
    "group of all": lambda x, eps: group_norm(x[None], *plain(x.size), 1, eps=eps).ravel(),
}


@pytest.fixture(params=NORMS)
def norm(request):
    return NORMS[request.param]


def test_variance_under_a_large_mean(norm):
    y = norm(floats([30000, 30001, 30003, 30004]), 1e-5)
    assert_allclose(y, [-1.264909, -0.632454, 0.632454, 1.264909], 1e-6)


@pytest.mark.parametrize("count", [1, 3, 1001])
@pytest.mark.parametrize("value", [123.4, 1e30, -3e38])
def test_equal_elements_give_zero(norm, count, value):
    assert_array_equal(norm(np.full(count, value, "f4"), 1e-5), 0)


@pytest.mark.parametrize("size", [3e38, 3e30, 1e-30])
@pytest.mark.parametrize("repeats", [1, 1 << 17])
def test_sums_that_overflow_or_vanish(norm, size, repeats):
    y = norm(np.tile(floats([size, size, size, -size]), repeats), 0)
    assert_allclose(y, np.tile([1, 1, 1, -3], repeats) / math.sqrt(3), 1e-5)


@pytest.mark.parametrize("cols", [256, 4099, 100_000])
def test_no_mean_costs_a_long_rows_deviation_any_digits(cols):
    """A mean that is small beside the deviation lets one pass measure both."""
    means = floats([0, 0.3, 0.4, 1, -3, 10, 60, 1000])[:, None]
    x = np.random.default_rng(0).standard_normal((len(means), cols), np.float32) + means
    rstd = ascops.get("LayerNormV4")(x, np.array([cols]), epsilon=0)[2]
    assert_allclose(rstd.ravel(), 1 / x.std(1, np.float64), 3e-7)


@pytest.mark.parametrize("cols", [1027, 100_003])
def test_bfloat16_rows_keep_their_order_on_quick_and_rare_paths(cols):
    x, dy, (gamma, beta, *_) = np.random.default_rng(0).standard_normal((3, 6, cols), np.float32)
    x *= floats([1, 1e30, 1, 1, 1e30, 1e30])[:, None]
    mean, rstd = floats([x.mean(1, np.float64), 1 / x.std(1, np.float64)])[..., None]
    x, dy = x.astype("bfloat16"), dy.astype("bfloat16")
    for name, rest in (("RmsNorm", [gamma]), ("LayerNormV4", [np.array([cols])])):
        narrow, wide = (ascops.get(name)(each, *rest)[-1] for each in (x, x.astype("f4")))
        assert_array_equal(narrow, wide)
    for parameter in (gamma, gamma.astype("bfloat16")):
        assert_matches_reference(ascops.get("RmsNorm"), x, parameter)
        assert_matches_reference(ascops.get("LayerNormV4"), x, np.array([cols]), parameter, beta)
        assert_matches_reference(ascops.get("LayerNormGradV3"), dy, x, rstd, mean, parameter)


def test_a_long_sum_with_the_channels_last():
    x = np.tile(floats([10, 11]), 1 << 20).reshape(1, 1024, 1024, 2)
    y = group_norm(x, *plain(2), 1, format="NHWC")
    assert_allclose(np.unique(y), [-0.99998, 0.99998], 1e-6)


def test_running_statistics():
    variance, mean = plain(1)
    y, *_ = batch_norm(
        floats([[5000], [5002]]), *plain(1), mean, variance, epsilon=0.25, momentum=0.5
    )
    assert_allclose(y.ravel(), [-0.894427, 0.894427], 1e-6)
    assert (mean.item(), variance.item()) == (2500.5, 1.5)


def test_the_errors_of_sums_do_not_grow():
    x = np.full((1 << 21, 4), 1.1, "f4")
    rstd, mean = (each[:, None] for each in plain(len(x)))
    by_rows = layer_norm_grad(x, x, rstd, mean, plain(4)[0])
    by_channels = batch_norm_grad(x, x, plain(4)[0], *plain(4)[::-1])
    for _, dgamma, dbeta in (by_rows, by_channels):
        assert_allclose([dgamma / 1.21, dbeta / 1.1], len(x), 2e-6)
    assert_allclose(lp_norm(x), 1.1 * math.sqrt(x.size), 2e-6)


def test_a_row_keeps_its_bits_beside_one_that_takes_the_slow_path():
    x = np.random.default_rng(0).standard_normal((9, 24), np.float32)
    alone = layer_norm(x[1:])
    x[0] *= 1e30
    assert_array_equal(layer_norm(x)[1:], alone)


@pytest.mark.parametrize("size", [1e30, 1e-30])
@pytest.mark.parametrize("p", [2, 3, -2])
def test_powers_that_overflow_or_vanish(size, p):
    assert_allclose(lp_norm(floats([size, -size]), p), size * 2 ** (1 / p), 1e-5)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: layer_norm(x, floats([1, 2])), r"gamma must match the last axes"),
        (lambda x: layer_norm(x[:, :0]), "an empty row has no mean"),
        (lambda x: batch_norm(x, *plain(4), plain(4)[0]), "running_var is None"),
        (lambda x: batch_norm(x, *plain(3)), r"x is \(2, 4\), weight is \(3,\)"),
        (lambda x: group_norm(x, *plain(4), 3), "num_groups is 3, and there are 4"),
        (lambda x: lp_norm(x, axes=(0,)), "axes must be the last ones"),
        (lambda x: lp_norm(x, axes=(1, -1)), "axes must differ"),
        (lambda x: lp_norm(x[:0], math.inf), "an empty axis has no norm"),
        (lambda x: lp_norm(x, math.nan), "p must be an infinity, or"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ascops.AscopsError, match=message):
        attempt(np.ones((2, 4), "f4"))


@pytest.mark.parametrize("width", [1, 2])
def test_a_constant_row_with_a_constant_gradient_gets_none(width):
    """Its rstd is large, and would magnify any rounding that the mean of dy * gamma lacks."""
    x, dy, gamma = (np.full((1, width), each, np.float32) for each in (-4.3228, -3, -8.4784))
    rstd = np.full((1, 1), 1e-5**-0.5, np.float32)
    dx, _, _ = ascops.get("LayerNormGradV3")(dy, x, rstd, x[:, :1], gamma[0])
    assert not dx.any()


@pytest.mark.parametrize("backend", ["cpu", "checked"])
def test_a_mean_between_two_floats_adds_nothing_to_the_variance(backend):
    x, unit = floats([300, 300 + 3 * 2**-15]), np.ones(1, np.float32)
    variance = unit.copy()
    with ascops.using(backend):
        ascops.get("BatchNormV3")(x[:, None], unit, unit, unit.copy(), variance, momentum=1.0)
        layer = ascops.get("LayerNormV4")(x, [2], epsilon=0.0)
        group = ascops.get("GroupNormV2")(x[None, None], unit, unit, num_groups=1, eps=0.0)
    assert_allclose(variance, 4.5 * 2**-30, rtol=1e-6)
    for _, _, rstd in (layer, group):
        assert_allclose(rstd, 2**15 / 1.5, rtol=1e-6)

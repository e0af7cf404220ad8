"""SparseSoftmaxCrossEntropyWithLogits and `cross_entropy`."""

import dataclasses

import numpy as np
import pytest

import ascops
from ascops import FLOATS, ArgumentError, ShapeError, TensorDesc, TilingError
from ascops_devkit.testing import assert_matches_reference, stat_rel_err
from ascops_loss import cross_entropy, cross_entropy_and_grad

OP = ascops.get("SparseSoftmaxCrossEntropyWithLogits")
WIDTHS = (10, 100, 3000, 128_256)  # A lane for each row; many rows in UB, one, and part of one.


def logits(rows, cols, dtype="float32"):
    rng = np.random.default_rng(cols)
    return rng.normal(0, 3, (rows, cols)).astype(dtype), rng.integers(cols, size=rows)


def test_inference():
    assert OP.infer_shape((-1, 7, -1), (4, -1)) == ((4, 7), (4, 7, -1))
    assert OP.infer_shape((-2,), (4,)) == ((4,), (-2,))
    assert OP.infer_shape((4, 9), (-2,)) == ((4,), (4, 9))
    assert OP.infer_dtype("float16", "int32") == (np.float16, np.float16)


@pytest.mark.parametrize("shapes", [((4, 9), (5,)), ((4, 9), (4, 1)), ((4, 0), (4,)), ((), ())])
def test_wrong_shapes(shapes):
    with pytest.raises(ShapeError, match="features"):
        OP.infer_shape(*shapes)


@pytest.mark.parametrize("platform", ["host", "ascend950"])
@pytest.mark.parametrize(
    ("shape", "variant"),
    [((0, 9), "empty"), ((512, 32_000), "full_load"), ((1, 1 << 32), "split_r")],
)
def test_variants(platform, shape, variant):
    plan = OP.tiling(
        TensorDesc(shape, "float32"), TensorDesc(shape[:1], "int64"), platform=platform
    )
    assert (plan.variant, plan.cores) == (variant, 64 if shape[0] else 0)


def test_too_little_ub_is_reported_in_bytes():
    platform = dataclasses.replace(ascops.platform("ascend950"), ub_bytes=256)
    with pytest.raises(TilingError, match=r"needs \d+ bytes of UB, and ascend950 has 256"):
        OP.tiling(*logits(4, 1000), platform=platform)


def test_by_hand(isa):
    loss, backprop = OP(np.log(np.float32([[1, 3], [1, 1]])), [0, 1])
    np.testing.assert_allclose(loss, np.log([4, 2]), rtol=1e-6)
    np.testing.assert_allclose(backprop, [[-0.75, 0.75], [0.5, -0.5]], rtol=1e-6)


@pytest.mark.parametrize("label", [5, -1])
def test_a_bad_label_names_its_row(label):
    with pytest.raises(ArgumentError, match=rf"from 0 to 4: labels\[2\] is {label}"):
        OP(np.zeros((3, 5), np.float32), [0, 4, label])


@pytest.mark.parametrize("cols", WIDTHS)
def test_infinities_and_nan_stay_in_their_rows(isa, cols):
    x, _ = logits(6, cols)
    x[0], x[1, 1:], x[2, 0], x[3, -1], x[4, -1] = -np.inf, -np.inf, -np.inf, np.inf, np.nan
    labels = np.zeros(6, np.int32)
    np.testing.assert_array_equal(OP(x, labels)[0][:5], [np.nan, 0, np.inf, np.nan, np.nan])
    assert_matches_reference(OP, x, labels)


@pytest.mark.parametrize("cols", WIDTHS)
def test_a_confident_row_keeps_its_precision(cols):
    x = np.zeros((1, cols), np.float32)
    x[0, -1] = 40
    loss, backprop = OP(x, [cols - 1])
    others = (cols - 1) * np.exp(-40)
    np.testing.assert_allclose([loss[0], backprop[0, -1]], [others, -others], rtol=1e-5)


@pytest.mark.parametrize("cols", WIDTHS)
@pytest.mark.parametrize(
    ("backend", "dtype"), [*(("cpu", dtype) for dtype in FLOATS), ("checked", FLOATS[2])]
)
def test_the_front_function_weighs_ignores_and_rounds_once(backend, dtype, cols):
    x, target = logits(3, cols, dtype)
    weight = np.linspace(0.5, 2, cols).astype(dtype)
    losses, backprop = OP.reference(x, target)
    shares = weight[target].astype(np.float64) * [1, 0, 1]
    shares /= shares.sum()
    target[1] = -100
    with ascops.using(backend):
        loss, grad = cross_entropy_and_grad(x, target, weight, grad_output=4096)
        assert cross_entropy(x, target, weight) == loss
    for result in (
        stat_rel_err(loss, losses @ shares),
        stat_rel_err(grad, 4096 * shares[:, None] * backprop),
    ):
        assert result, result


@pytest.mark.parametrize("cols", WIDTHS)
@pytest.mark.parametrize("ignore_index", [-100, 1, 2**40])
def test_an_ignored_row_has_no_loss_and_no_gradient(cols, ignore_index):
    x, _ = logits(3, cols)
    losses, backprop = OP(x, [0, 0, 2])
    losses[1] = backprop[1] = 0
    loss, grad = cross_entropy_and_grad(
        x, [0, ignore_index, 2], ignore_index=ignore_index, reduction="none"
    )
    np.testing.assert_array_equal(loss, losses)
    np.testing.assert_array_equal(grad, backprop)


@pytest.mark.parametrize("platform", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("reduction", ["none", "mean"])
@pytest.mark.parametrize("cols", [*WIDTHS, 20_000])
def test_the_front_function_runs_on_both_chips(platform, reduction, cols):
    x, target = logits(7, cols)
    target[[0, 3, 4]], x[3] = -100, np.nan
    arguments = (x, target, np.linspace(0.5, 2, cols, dtype=np.float32))
    expected = cross_entropy_and_grad(*arguments, reduction=reduction)
    with ascops.using("checked", dataclasses.replace(ascops.platform(platform), cores=2)):
        actual = cross_entropy_and_grad(*arguments, reduction=reduction)
        np.testing.assert_array_equal(cross_entropy(*arguments, reduction=reduction), actual[0])
    for result in map(stat_rel_err, actual, expected):
        assert result, result


def test_the_mean_of_ignored_labels_is_nan_with_a_zero_gradient():
    loss, grad = cross_entropy_and_grad(logits(2, 5)[0], [-100, -100])
    assert np.isnan(loss)
    assert not grad.any()


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize("ignore_index", [-100, 1])
@pytest.mark.parametrize("cols", [2, *WIDTHS])
def test_an_ignored_row_has_no_gradient_whatever_it_holds(backend, ignore_index, cols):
    x, target = logits(5, cols)[0], [0, *[ignore_index] * 3, 0]
    with ascops.using(backend):
        expected = cross_entropy_and_grad(x, target, ignore_index=ignore_index)
        x[1], x[2, -1], x[3, 0] = -np.inf, np.inf, np.nan
        loss, grad = cross_entropy_and_grad(x, target, ignore_index=ignore_index)
    assert loss == expected[0]
    assert not grad[1:4].any()
    np.testing.assert_array_equal(grad, expected[1])

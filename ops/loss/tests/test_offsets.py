"""Offsets past 2^31. Zeros that nothing touches take no memory, which keeps these affordable."""

import numpy as np
import pytest

import ascops
from ascops import TensorDesc
from ascops_devkit.testing import assert_matches_reference, stat_rel_err

CTC, CTC_GRAD = ascops.get("CTCLossV2"), ascops.get("CTCLossV2Grad")


@pytest.mark.parametrize("platform", ["host", "ascend950"])
@pytest.mark.parametrize(
    ("shape", "strides", "length", "bits"),
    [
        ((13_108, 257, 658), None, 10, 64),
        ((13_108, 240, 658), None, 10, 32),
        ((13_108, 257, 8), None, 330, 64),  # Only log_alpha is that large.
        ((3, 2, 8), (1 << 30, 8, 1), 1, 64),
        ((3, 3, 8), (8, 1 << 30, 1), 1, 64),
    ],
)
def test_ctc_plans(platform, shape, strides, length, bits):
    steps, batch, _ = shape
    targets = TensorDesc((batch, length), "int64")
    inputs = (TensorDesc(shape, "float32", strides), targets, [steps] * batch, [length] * batch)
    forward = CTC.tiling(*inputs, platform=platform)
    loss, log_alpha = forward.outputs.values()
    for plan in (forward, CTC_GRAD.tiling(loss, *inputs, loss, log_alpha, platform=platform)):
        assert plan.variant == f"offsets_{bits}"
        assert plan.launches[0].kernel.endswith(f"int{bits}_t>")


def ctc_outputs(*inputs):
    loss, log_alpha = CTC(*inputs)
    return loss, log_alpha, *CTC_GRAD(np.ones_like(loss), *inputs, loss, log_alpha)


@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize("operator", [CTC, CTC_GRAD], ids=repr)
def test_the_64_bit_ctc_kernels_on_small_data(backend, operator, monkeypatch):
    monkeypatch.setattr("ascops_loss._shared.ctc_tiling._LOOP_OVERRUN", 1 << 31)
    fresh = type(operator)()  # It has no plans from before.
    inputs, _ = fresh.example()
    with ascops.using(backend):
        assert fresh.tiling(*inputs).variant == "offsets_64"
        assert_matches_reference(fresh, *inputs)


@pytest.mark.large
def test_ctc_of_steps_that_lie_far_apart():
    x = np.zeros((5, 1 << 27, 4), np.float16)[:, :2]
    x[...] = np.log(np.random.default_rng(0).dirichlet(np.ones(4), (5, 2)))
    rest = ([1, 2, 3], [5, 4], [2, 1])
    assert CTC.tiling(x, *rest).variant == "offsets_64"
    for far, near in zip(ctc_outputs(x, *rest), ctc_outputs(x.copy(), *rest), strict=True):
        np.testing.assert_array_equal(far, near)


@pytest.mark.large
def test_ctc_of_more_than_2_31_elements():
    steps, batch, classes = 13_108, 257, 658
    x = np.zeros((steps, batch, classes), np.float16)
    x[-400:, -1] = -np.random.default_rng(0).random((400, classes)) / 64
    lengths = [0] * (batch - 1)
    loss, log_alpha, grad = ctc_outputs(x, [657], [*lengths, steps], [*lengths, 1])
    alone = ctc_outputs(x[:, -1:].copy(), [657], [steps], [1])
    assert np.isfinite(alone[2]).all()
    for whole, part in zip((loss[-1:], log_alpha[-1:], grad[:, -1:]), alone, strict=True):
        np.testing.assert_array_equal(whole, part)
    assert not grad[-400:, :-1].any()


@pytest.mark.large
@pytest.mark.parametrize("shape", [(65_540, 32_768), (2, 32_770, 128, 256)])
def test_nll_of_more_than_2_31_elements(shape):
    x = np.zeros(shape, np.float16)
    target = np.full(shape[:1] + shape[2:], shape[1] - 1)
    x.flat[-1] = -3
    assert ascops.get("NLLLoss")(x, target, reduction="sum")[0] == 3
    weight = np.ones(shape[1], x.dtype)
    (grad,) = ascops.get("NLLLossGrad")(x, 2.0, target, weight, 1.0, reduction="sum")
    assert (grad[:, -1] == -2).all()
    assert np.count_nonzero(grad.view(np.uint16)) == target.size


@pytest.mark.large
@pytest.mark.parametrize("cols", [512, 32_768, 1 << 20])
def test_cross_entropy_of_more_than_2_31_elements(cols):
    operator = ascops.get("SparseSoftmaxCrossEntropyWithLogits")
    x = np.zeros(((1 << 31) // cols + 1, cols), np.float16)
    x[-1] = np.random.default_rng(0).normal(0, 3, cols)
    labels = np.full(len(x), cols - 2)
    for actual, expected in zip(
        operator(x, labels), operator.reference(x[-2:], labels[-2:]), strict=True
    ):
        result = stat_rel_err(actual[-2:], expected)
        assert result, result

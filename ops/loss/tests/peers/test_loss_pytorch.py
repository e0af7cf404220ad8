"""Against PyTorch, which runs in float64 on the same rounded inputs."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import ascops
import ascops_loss
from ascops import FLOATS
from ascops_devkit.testing import Float32Run, stat_rel_err

REDUCTIONS = ("none", "mean", "sum")  # In the order of ATen's numbers.


def tensor(array, dtype=np.float64):
    if not isinstance(array, np.ndarray):
        return array
    return torch.from_numpy(array.astype(dtype) if array.dtype in FLOATS else array)


def autograd(function, x, *rest, grad_output=1.0, dtype=np.float64, **options):
    x = tensor(x, dtype).requires_grad_()
    loss = function(x, *(tensor(each, dtype) for each in rest), **options)
    (loss * torch.tensor(grad_output)).sum().backward()
    return loss.detach().numpy(), x.grad.numpy()


def assert_close(actual, expected, allowance=None):
    result = stat_rel_err(actual, np.asarray(expected), allowance)
    assert result, result


def ctc_inputs(steps, batch, classes, length, dtype="float32", blank=0):
    rng = np.random.default_rng(0)
    x = np.log(rng.dirichlet(np.ones(classes), (steps, batch))).astype(dtype)
    targets = rng.choice(np.delete(np.arange(classes), blank), (batch, length))
    lengths = np.linspace([steps, length], [steps // 2, 0], batch).astype(np.int64)
    return x, targets, *lengths.T.copy()


@pytest.mark.parametrize("name", ["nll_loss", "cross_entropy"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "shape", [(7,), (33, 1000), (0, 7), (4, 7, 9), (2, 7, 3, 5), (2, 7, 3, 1, 4)], ids=str
)
def test_classification(name, dtype, reduction, weighted, shape):
    rng = np.random.default_rng(0)
    classes, positions = (shape[1], shape[:1] + shape[2:]) if shape[1:] else (shape[0], ())
    target = np.array(rng.integers(classes, size=positions))
    target.flat[1::4] = 2
    weight = rng.uniform(0.5, 2, classes).astype(dtype) if weighted else None
    inputs = (rng.normal(-3, 2, shape).astype(dtype), target, weight)
    options = {"ignore_index": 2, "reduction": reduction}
    scale = rng.uniform(1, 2, positions if reduction == "none" else ())

    loss, grad = getattr(ascops_loss, f"{name}_and_grad")(*inputs, grad_output=scale, **options)
    expected = autograd(getattr(F, name), *inputs, grad_output=scale, **options)
    assert_close(loss, expected[0])
    assert_close(grad, expected[1])
    assert_close(getattr(ascops_loss, name)(*inputs, **options), expected[0])


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("shape", [(5,), (6, 5), (2, 5, 3, 4)], ids=str)
@pytest.mark.parametrize("ignore_index", [-100, 1])
def test_total_weight(reduction, shape, ignore_index):
    x, weight = np.ones(shape, np.float32), np.float32([1, 2, 3, 4, 5])
    target = np.ones(shape[:1] + shape[2:] if shape[1:] else (), np.int64)
    aten = torch.ops.aten.nll_loss2d_forward if shape[2:] else torch.ops.aten.nll_loss_forward
    expected = aten(*map(tensor, (x, target, weight)), REDUCTIONS.index(reduction), ignore_index)
    ours = ascops.get("NLLLoss")(x, target, weight, reduction=reduction, ignore_index=ignore_index)
    for actual, wanted in zip(ours, expected, strict=True):
        assert_close(actual, wanted)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("zero_infinity", [False, True])
@pytest.mark.parametrize("form", ["padded", "concatenated", "unbatched"])
def test_ctc(dtype, reduction, zero_infinity, form):
    x, targets, input_lengths, target_lengths = ctc_inputs(40, 5, 6, 12, dtype, blank=3)
    input_lengths[1] = 3  # Too few for its target.
    if form == "concatenated":
        targets = targets[np.arange(12) < target_lengths[:, None]]
    inputs = (x, targets, input_lengths, target_lengths)
    if form == "unbatched":
        inputs = (x[:, 0], targets[0], np.array(40), np.array(12))
    options = {"blank": 3, "reduction": reduction, "zero_infinity": zero_infinity}

    loss, grad = ascops_loss.ctc_loss_and_grad(*inputs, **options)
    expected = autograd(F.ctc_loss, *inputs, **options)
    in_float32 = autograd(F.ctc_loss, *inputs, dtype=np.float32, **options)
    assert_close(loss, expected[0])
    assert_close(grad, expected[1], Float32Run(in_float32[1]))


def test_log_alpha():
    inputs = ctc_inputs(40, 5, 6, 12)
    _, ours = ascops.get("CTCLossV2")(*inputs)
    _, theirs = torch.ops.aten._ctc_loss(*map(tensor, inputs), 0, False)
    for n, (steps, length) in enumerate(zip(*inputs[2:], strict=True)):
        used = np.s_[n, :steps, : 2 * length + 1]  # PyTorch leaves the rest unwritten.
        assert_close(ours[used], theirs[used])


def test_a_long_ctc_gradient_is_closer_to_float64_than_pytorchs():
    inputs = ctc_inputs(400, 4, 64, 80)
    _, exact = autograd(F.ctc_loss, *inputs, reduction="sum")
    _, theirs = autograd(F.ctc_loss, *inputs, reduction="sum", dtype=np.float32)
    _, ours = ascops_loss.ctc_loss_and_grad(*inputs, reduction="sum")
    assert 4 * np.abs(ours - exact).max() < np.abs(theirs - exact).max()

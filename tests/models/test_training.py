"""Whole training steps on the real weights."""

import re
from collections import Counter

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ascops_conv.torch

every_model = pytest.mark.parametrize("name", ["gpt2", "bert", "smollm2", "resnet"])

# PyTorch's convolutions, norms, losses and samplers, and what only an optimizer or a norm
# written by hand calls.
OUR_KINDS = re.compile(
    r"aten\..*(conv|norm|loss|log_softmax|dropout|bernoulli|rand|uniform|foreach|lerp|addc|sqrt)"
)


class Census(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = Counter()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if OUR_KINDS.match(name := str(function.overloadpacket)):
            self.calls[name] += 1
        return function(*args, **kwargs or {})


@every_model
def test_training_follows_the_stock_curve(name, monkeypatch):
    from train import batches, train

    monkeypatch.setattr("ascops_conv.torch._swaps.REPLACEMENTS", ())  # The next test has these.
    # Two batches in turn, so that the curve must fall. Any later, rounding has flipped enough of
    # ResNet's ReLUs to take the stock model 1% from its own curve in float64.
    data = batches(name, steps=2, length=32) * 2
    stock, ours = (train(name, side, False, data)["losses"] for side in (False, True))
    assert ours == pytest.approx(stock, rel=1e-3)
    assert ours[2] < 0.9 * ours[0]


def test_resnet_trains_on_our_convolutions():
    """Any other order of a convolution's sums flips ReLUs, PyTorch's other kernels' too, and after
    two steps the curves drift apart. So each layer is also judged, on its real operands."""
    from train import Trainer, batches, train

    data = batches("resnet", steps=2, length=0) * 2
    stock, ours = (train("resnet", side, False, data)["losses"] for side in (False, True))
    assert ours[:2] == pytest.approx(stock[:2], rel=1e-3)
    assert ours[2] < 0.9 * ours[0]

    trainer, seen = Trainer("resnet", ours=True, dropout=False), []

    def watch(layer, inputs, y):
        y.register_hook(lambda dy: seen.append((layer, inputs[0], dy)))

    for layer in trainer.model.modules():
        if isinstance(layer, ascops_conv.torch.Conv2d):
            layer.register_forward_hook(watch)
    trainer.step(*data[0])
    assert len(seen) == 20

    def results(conv2d, dtype, layer, x, dy):
        leaves = [each.detach().to(dtype).requires_grad_() for each in (x, layer.weight)]
        y = conv2d(*leaves, None, layer.stride, layer.padding)
        return y.detach(), *torch.autograd.grad(y, leaves, dy.to(dtype))

    for operands in seen:
        mine = results(ascops_conv.torch.conv2d, torch.float32, *operands)
        for actual, exact in zip(
            mine, results(torch.conv2d, torch.float64, *operands), strict=True
        ):
            assert (actual - exact).norm() < 1e-6 * exact.norm()


@pytest.mark.parametrize(
    ("name", "attentions", "dropouts"),
    [("gpt2", 12, 25), ("bert", 12, 25), ("smollm2", 0, 0), ("resnet", 0, 0)],
)
def test_pytorch_serves_only_the_dropout_inside_attention(name, attentions, dropouts):
    from train import Trainer, batches

    def served(ours):
        trainer, (batch,) = Trainer(name, ours, dropout=True), batches(name, steps=1, length=8)
        with Census() as census:
            trainer.step(*batch)
        return census.calls

    assert sum(served(False).values()) > 40
    # Each of our dropouts takes its seed, one number, from PyTorch's generator.
    expected = {"aten.bernoulli_": attentions, "aten.randint": dropouts}
    assert served(True) == {call: count for call, count in expected.items() if count}

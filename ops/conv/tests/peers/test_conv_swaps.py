"""torchvision is no dependency, so a class with its layer's attributes stands in its place."""

import sys
import types

import torch

from ascops.torch import swap
from ascops_conv.torch import deform_conv2d


class DeformConv2d(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.bias = torch.nn.Parameter(torch.randn(4, 2, 3, 3)), None
        self.stride, self.padding, self.dilation = (2, 2), (1, 1), (1, 1)

    def forward(self, input, offset, mask=None):
        raise NotImplementedError


def test_only_the_class_that_torchvision_exports_is_swapped(monkeypatch):
    layer, x, offset = DeformConv2d(), torch.randn(1, 2, 6, 6), torch.randn(1, 18, 3, 3)
    assert not swap(layer).swapped
    ops = types.SimpleNamespace(DeformConv2d=DeformConv2d)
    monkeypatch.setitem(sys.modules, "torchvision.ops", ops)
    assert swap(layer).swapped
    assert isinstance(layer, DeformConv2d)
    assert torch.equal(layer(x, offset), deform_conv2d(x, offset, layer.weight, None, 2, 1))

"""What the tests of the PyTorch optimizers share."""

import io

import pytest
import torch
from torch.testing import assert_close

from ascops_optim.torch import CAME, SGD, AdamW, KerasMomentum, RMSProp

SHAPES = [(), (33,), (5, 7), (4, 3, 3, 2), (2, 1, 2, 1, 1, 2, 1, 3, 2)]
OURS = {
    "AdamW": lambda params: AdamW(params, lr=0.01, amsgrad=True),
    "SGD": lambda params: SGD(params, lr=0.01, momentum=0.9),
    "CAME": lambda params: CAME(params, lr=0.01, weight_decay=0.1),
    "KerasMomentum": lambda params: KerasMomentum(params, lr=0.01, momentum=0.9),
    "RMSProp": lambda params: RMSProp(params, lr=0.01, momentum=0.9),
}
every_optimizer = pytest.mark.parametrize("make", OURS.values(), ids=OURS)


def parameters(dtype=torch.float32, transposed=False):
    generator = torch.Generator().manual_seed(0)
    tensors = [torch.randn(shape, generator=generator).to(dtype) for shape in SHAPES]
    if transposed:
        tensors = [t.transpose(0, -1).contiguous().transpose(0, -1) for t in tensors]
    return [tensor.requires_grad_() for tensor in tensors]


def params_of(optimizer):
    return [param for group in optimizer.param_groups for param in group["params"]]


def set_gradients(params, step):
    generator = torch.Generator().manual_seed(1 + step)
    for param in params:
        param.grad = torch.randn(param.shape, generator=generator).to(param.dtype)


def train(optimizer, steps, scheduler=None):
    for step in steps:
        set_gradients(params_of(optimizer), step)
        optimizer.step()
        if scheduler:
            scheduler.step()
    return params_of(optimizer)


def assert_equal(actual, expected):
    assert_close(actual, expected, rtol=0, atol=0)


def through_a_file(value):
    torch.save(value, file := io.BytesIO())
    file.seek(0)
    return torch.load(file, weights_only=True)


def steady(kind, gradient, steps, dtype=torch.float32, **options):
    """A parameter that starts at 0, and its optimizer."""
    param = torch.zeros(3, dtype=dtype, requires_grad=True)
    param.grad = torch.full_like(param, gradient)
    optimizer = kind([param], **options)
    for _ in range(steps):
        optimizer.step()
    return param, optimizer

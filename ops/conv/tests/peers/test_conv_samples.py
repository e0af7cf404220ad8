"""The convolutions on PyTorch's own samples, against PyTorch in float64."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_leaves, tree_map_only

import ascops_conv.torch as ours

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")


def with_gradients(function, args, kwargs, dtype, layout=torch.preserve_format):
    def leaf(tensor):
        laid = layout if tensor.ndim == 4 else torch.preserve_format
        return tensor.detach().to(dtype, copy=True, memory_format=laid).requires_grad_()

    args, kwargs = tree_map_only(torch.Tensor, leaf, (args, kwargs))
    leaves = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    leaves += function.parameters() if isinstance(function, torch.nn.Module) else ()
    y = function(*args, **kwargs)
    dy = (torch.arange(y.numel()) % 7 - 3).view(y.shape).to(dtype)
    return [y, *torch.autograd.grad(y, leaves, dy)]


def assert_agree(actual, expected):
    for mine, theirs in zip(actual, expected, strict=True):
        # Terms cancel, so float32's roundings count against the largest sum.
        floor = 1e-6 * float(theirs.detach().abs().max()) if theirs.numel() else 0
        rtol = 1e-5 if mine.dtype == torch.float32 else torch.finfo(mine.dtype).eps
        assert_close(mine, theirs.to(mine.dtype), rtol=rtol, atol=floor)


@pytest.mark.parametrize("name", ["conv1d", "conv2d", "conv_transpose2d"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_functions(name, dtype, layout):
    torch.manual_seed(0)
    info = next(each for each in op_db if each.name == f"nn.functional.{name}")
    samples = list(info.reference_inputs("cpu", dtype))
    assert len(samples) >= 10
    for sample in samples:
        call = (sample.input, *sample.args), sample.kwargs
        actual = with_gradients(getattr(ours, name), *call, dtype, layout)
        assert {each.dtype for each in actual} == {dtype}
        assert_agree(actual, with_gradients(getattr(F, name), *call, torch.float64))


@pytest.mark.parametrize("name", ["Conv1d", "Conv2d", "ConvTranspose2d"])
def test_modules(name):
    torch.manual_seed(0)
    info = next(each for each in module_db if each.module_cls is getattr(torch.nn, name))
    samples = info.module_inputs_func(info, "cpu", torch.float32, True, True)
    assert samples
    for sample in samples:
        made, call = sample.constructor_input, sample.forward_input
        mine = getattr(ours, name)(*made.args, **made.kwargs)
        peer = copy.deepcopy(mine).double()
        peer.__class__ = info.module_cls
        actual = with_gradients(mine, call.args, call.kwargs, torch.float32)
        assert_agree(actual, with_gradients(peer, call.args, call.kwargs, torch.float64))

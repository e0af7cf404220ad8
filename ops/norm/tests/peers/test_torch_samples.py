"""Every replacement on PyTorch's own samples, against PyTorch in float64."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_leaves, tree_map_only

import ascops
import ascops_norm.torch as ours

DTYPES = (torch.float32, torch.float16, torch.bfloat16)
FUNCTIONS = [name for name in ours.__all__ if hasattr(F, name)]
MODULES = [name for name in ours.__all__ if hasattr(torch.nn, name)]


def copied(tree, dtype=None):
    def one(tensor):
        return tensor.detach().to(dtype, copy=True).requires_grad_(tensor.requires_grad)

    return tree_map_only(torch.Tensor, one, tree)


def results(function, args, kwargs):
    """The output, the gradients, and all that may have been updated."""
    y = function(*args, **kwargs)
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    if isinstance(function, torch.nn.Module):
        tensors += [*function.parameters(), *function.buffers()]
    leaves = [each for each in tensors if each.requires_grad]
    dy = (torch.arange(y.numel()) % 7 - 3).view(y.shape).to(y.dtype)
    grads = torch.autograd.grad(y, leaves, dy, materialize_grads=True) if y.requires_grad else ()
    return [y, *grads, *tensors]


def accepted(function, peer, args, kwargs, dtype):
    expected = results(peer, *copied((args, kwargs), torch.float64))
    try:
        actual = results(function, *copied((args, kwargs)))
    except ascops.AscopsError:
        return False
    assert actual[0].dtype == dtype
    # A gradient's terms cancel, so float32 gets more than its default.
    tolerance = {"rtol": 1e-4, "atol": 1e-4} if dtype == torch.float32 else {}
    for mine, theirs in zip(actual, expected, strict=True):
        assert_close(mine, theirs.to(mine.dtype), equal_nan=True, **tolerance)
    return True


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_functions(name, dtype):
    info = next(each for each in op_db if each.name == f"nn.functional.{name}")
    outcomes = [
        accepted(getattr(ours, name), getattr(F, name), (s.input, *s.args), s.kwargs, dtype)
        for s in info.reference_inputs("cpu", dtype, requires_grad=True)
    ]
    assert sum(outcomes) >= 0.95 * len(outcomes) > 0, outcomes


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.parametrize("training", [True, False])
def test_modules(name, training):
    torch.manual_seed(0)
    info = next(each for each in module_db if each.module_cls is getattr(torch.nn, name))
    outcomes = []
    for sample in info.module_inputs_func(info, "cpu", torch.float32, True, training):
        made, call = sample.constructor_input, sample.forward_input
        mine = getattr(ours, name)(*made.args, **made.kwargs).train(training)
        for parameter in mine.parameters():
            parameter.detach().uniform_(0.5, 2)
        peer = copy.deepcopy(mine).double()
        peer.__class__ = info.module_cls
        outcomes.append(accepted(mine, peer, call.args, call.kwargs, torch.float32))
    assert sum(outcomes) >= 0.95 * len(outcomes) > 0, outcomes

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
import ascops_loss.torch as ours

FUNCTIONS = [name for name in ours.__all__ if hasattr(F, name)]
MODULES = [name for name in ours.__all__ if hasattr(torch.nn, name)]

every_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def results(function, arguments, dtype=None):
    """The loss and every gradient, on copies of the floats."""

    def copied(tensor):
        kind = dtype if tensor.is_floating_point() else None
        return tensor.detach().to(kind, copy=True).requires_grad_(tensor.requires_grad)

    args, kwargs = tree_map_only(torch.Tensor, copied, arguments)
    loss = function(*args, **kwargs)
    leaves = [each for each in tree_leaves((args, kwargs)) if getattr(each, "requires_grad", 0)]
    dy = (torch.arange(loss.numel()) % 7 - 3).view(loss.shape).to(loss.dtype)
    return loss, *(torch.autograd.grad(loss, leaves, dy) if leaves else ())


def accepted(function, peer, arguments, dtype):
    expected = results(peer, arguments, torch.float64)
    try:
        actual = results(function, arguments)
    except ascops.AscopsError:
        return False
    tolerance = {}
    if peer is F.ctc_loss or isinstance(peer, torch.nn.CTCLoss):  # A long recursion in float32.
        tolerance = {"rtol": max(torch.finfo(dtype).eps, 1e-4), "atol": 1e-4}
    assert_close(actual, tuple(each.to(dtype) for each in expected), equal_nan=True, **tolerance)
    return True


@pytest.mark.parametrize("name", FUNCTIONS)
@every_dtype
def test_functions(name, dtype):
    info = next(each for each in op_db if each.name == f"nn.functional.{name}")
    outcomes = [
        accepted(getattr(ours, name), getattr(F, name), ((s.input, *s.args), s.kwargs), dtype)
        for s in info.reference_inputs("cpu", dtype, requires_grad=True)
    ]
    assert sum(outcomes) >= 0.95 * len(outcomes) > 0, outcomes


@pytest.mark.parametrize("name", MODULES)
@every_dtype
def test_modules(name, dtype):
    torch.manual_seed(0)
    info = next(each for each in module_db if each.module_cls is getattr(torch.nn, name))
    outcomes = []
    for sample in info.module_inputs_func(info, "cpu", dtype, True, True):
        made, call = sample.constructor_input, sample.forward_input
        mine = info.module_cls(*made.args, **made.kwargs)
        peer = copy.deepcopy(mine).double()
        ascops.torch.swap(mine)
        assert type(mine) is getattr(ours, name)
        outcomes.append(accepted(mine, peer, (call.args, call.kwargs), dtype))
    assert sum(outcomes) >= 0.95 * len(outcomes) > 0, outcomes

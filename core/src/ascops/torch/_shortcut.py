"""PyTorch's dispatcher costs several times a small kernel, so skip it when it has nothing to do."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from ascops._native import borrow_plain
from ascops._tensors import Array
from ascops.torch._kernels import Runner
from ascops.torch._tensors import TO_NUMPY

RUNNERS: dict[str, Runner] = {}
"""Of the operators that write to no input, by their names in `torch.ops.ascops`."""

_PLAIN = (torch.Tensor, torch.nn.Parameter)
# A complex tensor may be a conjugated view.
_REAL = {theirs: ours for theirs, ours in TO_NUMPY.items() if not theirs.is_complex}


def call(name: str, /, *tensors: torch.Tensor | Sequence[torch.Tensor] | None, **attrs: Any) -> Any:
    """`torch.ops.ascops.<name>(*tensors, **attrs)`, but quicker when nothing records the call."""
    if (arrays := _unwatched(name, tensors)) is None:
        return getattr(torch.ops.ascops, name)(*tensors, **attrs)
    return RUNNERS[name].all(arrays, attrs)


def call_first(name: str, /, *tensors: torch.Tensor | None, **attrs: Any) -> torch.Tensor:
    """The first of the several results of `call`. It is quicker still."""
    first: torch.Tensor
    if (arrays := _unwatched(name, tensors)) is None:
        first = getattr(torch.ops.ascops, name)(*tensors, **attrs)[0]
    else:
        first = RUNNERS[name].first(arrays, attrs)
    return first


def _unwatched(name: str, tensors: tuple[Any, ...]) -> tuple[Array | None, ...] | None:
    if (
        torch.compiler.is_compiling()
        or name not in RUNNERS
        or torch.overrides.has_torch_function(tensors)
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or torch.autograd._profiler_enabled()
        or forward_ad._current_level >= 0
    ):
        return None
    return borrow_plain(tensors, _PLAIN, _REAL, torch.is_grad_enabled())

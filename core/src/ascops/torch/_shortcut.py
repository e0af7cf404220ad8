"""PyTorch's dispatcher costs several times a small kernel, so skip it when it has nothing to do."""

from collections.abc import Sequence
from typing import Any

import torch

from ascops.torch._kernels import Kernel

KERNELS: dict[str, Kernel] = {}
"""Of the operators that write to no input, by their names in `torch.ops.ascops`."""

_PLAIN = (torch.Tensor, torch.nn.Parameter)


def call(name: str, /, *tensors: torch.Tensor | Sequence[torch.Tensor] | None, **attrs: Any) -> Any:
    """`torch.ops.ascops.<name>(*tensors, **attrs)`, but quicker when nothing records the call."""
    if torch.compiler.is_compiling() or name not in KERNELS or _is_watched(tensors):
        return getattr(torch.ops.ascops, name)(*tensors, **attrs)
    return KERNELS[name](*tensors, **attrs)


def _is_watched(tensors: Sequence[Any]) -> bool:
    recording = torch.is_grad_enabled()
    for tensor in tensors:
        plain = type(tensor) in _PLAIN and tensor.is_cpu and not tensor.is_neg()
        if tensor is not None and (not plain or (recording and tensor.requires_grad)):
            return True
    return bool(
        torch.overrides.has_torch_function(tensors)
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or torch.autograd._profiler_enabled()
    )

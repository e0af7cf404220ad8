import functools
import warnings
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from ascops import ArgumentError, Array
from ascops.front import named, shown, writeable_array
from ascops.torch import borrow_array, require_tensors
from ascops_norm._functions.lp_norm import CLIP_BY_TOTAL_NORM, LP_NORM


@named
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float | str = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """`torch.nn.utils.clip_grad_norm_`. Norms stay float32 until the total is returned.

    `foreach` chooses among PyTorch's own ways to the same result, so any value is accepted.
    """
    # As a decorator, this would import the compiler for everyone.
    clip = torch.compiler.disable(_clip) if torch.compiler.is_compiling() else _clip
    return clip(parameters, float(max_norm), float(norm_type), error_if_nonfinite)


def _clip(
    parameters: Tensor | Iterable[Tensor], max_norm: float, p: float, error_if_nonfinite: bool
) -> Tensor:
    grads = {i: each.grad for i, each in enumerate(_listed(parameters)) if each.grad is not None}
    if not grads:
        return torch.tensor(0.0)
    # PyTorch's dispatcher would cost more than the kernels do on most gradients.
    arrays = [_as_it_lies(grad, f"parameters[{i}].grad") for i, grad in grads.items()]
    norms = [LP_NORM(array, p=p, epsilon=0.0, wide_output=True)[0] for array in arrays]
    (total,) = LP_NORM(np.array(norms), p=p, epsilon=0.0)
    if error_if_nonfinite and not np.isfinite(total):
        raise RuntimeError(  # As PyTorch does, for those who catch it.
            f"[clip_grad_norm_] error_if_nonfinite is set, and the total norm of order {p} is "
            f"non-finite: it is {total}"
        )
    for array in arrays:
        CLIP_BY_TOTAL_NORM(array, total, max_norm=max_norm)
    torch.autograd.graph.increment_version(list(grads.values()))
    dtype = functools.reduce(torch.promote_types, {grad.dtype for grad in grads.values()})
    return torch.tensor(total.item(), dtype=torch.float32).to(dtype)


def _listed(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    if isinstance(parameters, Tensor):
        return [parameters]
    if not isinstance(parameters, Iterable):
        raise ArgumentError(f"parameters must be tensors: parameters is {shown(parameters)}")
    listed = list(parameters)
    if not listed and isinstance(parameters, Iterator):
        warnings.warn("`parameters` is an empty generator, so nothing is clipped", stacklevel=5)
    require_tensors("clip_grad_norm_", (), **{f"parameters[{i}]": p for i, p in enumerate(listed)})
    return listed


def _as_it_lies(grad: Tensor, name: str) -> Array:
    """The order of elements does not matter, so a channels-last gradient needs no copy."""
    array = writeable_array(name, borrow_array(grad, name))
    if array.flags.c_contiguous:
        return array
    return array.transpose(np.argsort(array.strides)[::-1])

"""PyTorch's dispatcher costs several times a small kernel, so skip it when it has nothing to do."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from ascops import _native
from ascops._dtypes import FLOATS
from ascops._errors import ArgumentError, AscopsError, DTypeError, ShapeError
from ascops._native import call_unwatched, know_torch
from ascops._operator import Operator
from ascops.torch._autograd import Forward, recorder
from ascops.torch._kernels import as_tensors, reword
from ascops.torch._schema import own_attrs, returned, takes_dtypes


class Data(NamedTuple):
    """For `attempt`: an input that is not a tensor, but an array, a number or a list of ints."""

    value: Any


class Route(NamedTuple):
    """How native/shortcut.cpp calls an operator."""

    operator: Operator
    returned: tuple[int, ...]
    """Among its outputs."""
    written: tuple[int, ...]
    """Among its inputs."""
    own_attrs: Callable[[Any], Any] | None
    record: Forward | None
    """For a call that only autograd watches."""


_ROUTES: dict[str, Route] = {}

_WATCHERS = (
    torch._C._is_torch_function_mode_enabled,
    torch._C._len_torch_dispatch_stack,
    torch._C._are_functorch_transforms_active,
    torch._C._is_tracing,
    torch.autograd._profiler_enabled,
)
know_torch(
    _ROUTES,
    torch.Tensor,
    torch.nn.Parameter,
    Data,
    _WATCHERS,
    forward_ad,
    torch.is_grad_enabled,
    torch._C._increment_version,
    as_tensors,
    FLOATS[2],
    torch.Tensor.__dlpack_c_exchange_api__,
)


def add_route(name: str, operator: Operator, definition: object) -> None:
    results = returned(operator)
    written = tuple(i for i, each in enumerate(operator.inputs) if each.in_place)
    # None says that the call was declined, so the dispatcher would make an update a second time.
    if not results or (written and operator.outputs[results[0]].optional):
        return
    if any(each.is_list and each.optional for each in operator.outputs):  # An absent one is [].
        return
    attrs = own_attrs if takes_dtypes(operator) else None
    record = recorder(operator, name, definition, lambda t, a: call(name, *t, **a))
    _ROUTES[name] = Route(operator, tuple(results), written, attrs, record)


def call(name: str, /, *tensors: torch.Tensor | Sequence[torch.Tensor] | None, **attrs: Any) -> Any:
    """`torch.ops.ascops.<name>(*tensors, **attrs)`, but quicker when nothing records the call."""
    results = _unwatched(name, tensors, attrs, False)
    return getattr(torch.ops.ascops, name)(*tensors, **attrs) if results is None else results


def call_first(name: str, /, *tensors: torch.Tensor | None, **attrs: Any) -> torch.Tensor:
    """The first of the several results of `call`. It is quicker still."""
    first: torch.Tensor | None = _unwatched(name, tensors, attrs, True)
    if first is None:
        first = getattr(torch.ops.ascops, name)(*tensors, **attrs)[0]
    return first


def attempt(name: str, /, *tensors: object, **attrs: Any) -> torch.Tensor | None:
    """The first result, or None if something records the call or the operator refuses it.

    A layer tries this on its arguments as they are, before it checks or converts any.
    """
    if is_compiling():
        return None
    try:
        first: torch.Tensor | None = call_unwatched(name, tensors, attrs, True)
    except (ArgumentError, DTypeError, ShapeError):
        return None
    return first


def borrow_unwatched(*tensors: object) -> tuple[Any, ...] | None:
    """`borrow_array` of each, or None if something would record a call on them, or one is odd."""
    return None if is_compiling() else _native.borrow_unwatched(tensors, False)


def _unwatched(name: str, tensors: tuple[Any, ...], attrs: dict[str, Any], first: bool) -> Any:
    if is_compiling():
        return None
    try:
        results = call_unwatched(name, tensors, attrs, first)
    except AscopsError as error:
        if any(isinstance(value, torch.Tensor) for value in attrs.values()):
            return None  # The dispatcher takes a tensor of one element for a number.
        reword(error, _ROUTES[name].operator)
        raise
    if results is not None or not torch.is_grad_enabled() or name not in _ROUTES:
        return results
    if (record := _ROUTES[name].record) and _native.borrow_unwatched(tensors, True):
        results = record(tensors, attrs)
    return results[0] if first and results is not None else results

"""Hands operators to `torch.library`."""

import contextlib
import warnings
from collections.abc import Sequence
from typing import Any

import torch

from ascops._errors import ArgumentError, PluginError, naming
from ascops._names import snake_name
from ascops._operator import Operator
from ascops._registry import registry
from ascops.lists import flatten
from ascops.torch._kernels import kernel, shape_only_kernel
from ascops.torch._schema import schema
from ascops.torch._shortcut import add_route

_LIBRARY = torch.library.Library("ascops", "FRAGMENT")


def register_all() -> None:
    table = registry().operators
    for plugin, operator in table.entries():
        try:
            _register(table.get(operator.name))  # It refuses a name that two plugins claim.
        except (Exception, SystemExit) as error:
            warnings.warn(
                f"PyTorch did not get all of the operator {operator.name} from {plugin}: "
                f"{type(error).__name__}: {error}",
                RuntimeWarning,
                stacklevel=2,
            )


def _register(operator: Operator) -> None:
    name = snake_name(operator.name)
    if hasattr(torch.ops.ascops, name):
        raise PluginError(f"the name torch.ops.ascops.{name} is taken")
    written = [each.name for each in operator.inputs if each.in_place]
    definition = torch.library.custom_op(
        f"ascops::{name}", kernel(operator), mutates_args=written, schema=schema(operator)
    )
    definition.register_fake(shape_only_kernel(operator))
    if written:
        _refuse_unrecorded_writes(operator, name)
    add_route(name, operator, definition)
    # An operator's gradient formula lives beside its definition, and registers itself.
    with contextlib.suppress(PluginError):
        operator.companion("torch_autograd")


def _refuse_unrecorded_writes(operator: Operator, name: str) -> None:
    """PyTorch would let the write through, and then give the gradient of the old values."""
    record = torch.library.get_kernel(f"ascops::{name}", "AutogradCPU")

    def check(keys: Any, *tensors: Any, **attrs: Any) -> Any:
        if torch.is_grad_enabled():
            with naming(operator.name):
                _check_no_gradients(operator, tensors)
        return record.call_boxed(keys, *tensors, **attrs)

    _LIBRARY.impl(name, check, "AutogradCPU", with_keyset=True)


def _check_no_gradients(operator: Operator, tensors: Sequence[Any]) -> None:
    named = {each.name: tensor for each, tensor in zip(operator.inputs, tensors, strict=False)}
    for name, tensor in flatten(named).items():
        if tensor.requires_grad:
            raise ArgumentError(
                f"autograd cannot follow an update in place, so call it under torch.no_grad(): "
                f"{name} requires grad"
            )

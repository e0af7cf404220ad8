"""Gives a model's modules the classes that plugins offer for them."""

import inspect
from collections.abc import Iterator

import torch
from torch.nn import Module
from torch.nn.utils import parametrize

from ascops._errors import ArgumentError, PluginError, shown
from ascops._registry import registry
from ascops.torch._replacement import Kind, Replacement, joined
from ascops.torch._report import SwapReport

_Offer = tuple[str, Replacement, Kind]
"""A plugin, its replacement, and the class that this replaces."""

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)


def swap(model: Module, *, slower: bool = False) -> SwapReport:
    """Change, in place, the class of every module for which a plugin offers a replacement.

    The modules stay the same objects and instances of their old classes. So parameters, buffers,
    hooks, ties and `state_dict` keys stay too, and an optimizer made earlier still works. With
    `slower`, it also changes those for which ours may be slower.
    """
    if not isinstance(model, Module):
        raise ArgumentError(f"[swap] model must be a torch.nn.Module: model is {shown(model)}")
    replacements = list(_replacements())
    known: dict[Kind, list[_Offer]] = {}
    report, changes = SwapReport({}, {}, {}), []
    modules = dict(model.named_modules())
    for name, module in modules.items():
        kind = parametrize.type_before_parametrizations(module)
        if kind not in known:
            known[kind] = [(by, r, base) for by, r in replacements if (base := r.base_of(kind))]
        offers = known[kind]
        if not offers and any(True for _ in module.children()):
            continue
        report.classes[name] = kind.__name__
        if reason := _objection(module, kind, offers) or _foreign_tensor(name, modules):
            report.left[name] = reason
        elif not slower and offers[0][1].is_slower(module):
            report.left[name] = "ours may be slower for such a layer; slower=True swaps it"
        else:
            report.swapped[name], replacement, _ = offers[0]
            changes.append((module, _class_for(module, joined(replacement.new, kind))))
    for module, kind in changes:  # Last, so that a plugin's error changes nothing.
        module.__class__ = kind
    return report


def _replacements() -> Iterator[tuple[str, Replacement]]:
    for plugin, hook in registry().replacements.items():
        try:
            given = [each for items in hook() for each in items]
        except Exception as error:
            raise PluginError(
                f"[swap] the replacements of {plugin} did not load: {type(error).__name__}: {error}"
            ) from error
        for each in given:
            if not isinstance(each, Replacement):
                raise PluginError(
                    f"[swap] ascops_replacements must give instances of ascops.torch.Replacement: "
                    f"{plugin} gave {shown(each)}"
                )
            yield plugin, each


def _objection(module: Module, kind: Kind, offers: list[_Offer]) -> str | None:
    if not offers:
        return "no plugin offers a replacement"
    if any(issubclass(kind, replacement.new) for _, replacement, _ in offers):
        return "it is ours already"
    if len(offers) > 1:
        return f"{' and '.join(plugin for plugin, _, _ in offers)} each offer a replacement"
    _, replacement, base = offers[0]
    if not _has_original_forward(base):
        return f"{base.__name__}.forward has been patched"
    for name in _bypassed(replacement.new, base):
        if name in vars(module):
            return f"the instance has its own {name}"
        if inspect.getattr_static(kind, name, None) is not inspect.getattr_static(base, name, None):
            return f"the subclass has its own {name}"
    return replacement.objection(module)


def _has_original_forward(base: Kind) -> bool:
    """A patch may copy a function's name and module, but its globals tell where it was written."""
    owner = next(each for each in base.__mro__ if "forward" in vars(each))
    return bool(getattr(base.forward, "__globals__", {}).get("__name__") == owner.__module__)


def _bypassed(new: Kind, base: Kind) -> list[str]:
    """The methods that would no longer run: those that ours hide, or the old `forward` calls."""
    ours = [each for each in new.__mro__ if each not in base.__mro__]
    hidden = [name for each in ours for name in vars(each) if inspect.isroutine(getattr(new, name))]
    called = [n for n in base.forward.__code__.co_names if inspect.isroutine(getattr(base, n, 0))]
    return [*hidden, *called, "__reduce__", "__reduce_ex__"]


def _foreign_tensor(name: str, modules: dict[str, Module]) -> str | None:
    """Why kernels could not run there. A module with no tensors is judged by those around it."""
    owner = name
    while not (tensors := _tensors(modules[owner])) and owner:
        owner = owner.rpartition(".")[0]
    whose = "it has" if owner == name else "it has no tensor, and lies beside"
    for tensor in tensors:
        if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
            return f"{whose} a {type(tensor).__name__}"
        if not tensor.is_cpu:
            return f"{whose} a tensor on {tensor.device}"
        if tensor.dtype not in _FLOATS and (tensor.is_floating_point() or tensor.is_complex()):
            return f"{whose} a tensor of {tensor.dtype}"
    return None


def _tensors(module: Module) -> list[torch.Tensor]:
    return [*module.parameters(), *module.buffers()]


def _class_for(module: Module, kind: Kind) -> Kind:
    """PyTorch keeps parametrizations in a subclass, which it strips off when the last one goes."""
    if not parametrize.is_parametrized(module):
        return kind
    return type(type(module).__name__, (kind,), dict(vars(type(module))))

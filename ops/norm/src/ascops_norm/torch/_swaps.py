"""What `ascops.torch.swap` may replace."""

import dis
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, SimpleNamespace
from typing import Any

import torch

from ascops.torch import Replacement
from ascops_norm import torch as ours
from ascops_norm.torch._rms_norm import rms_norm


@torch.fx.wrap
def _promoting_rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float) -> torch.Tensor:
    if x.dtype != weight.dtype:
        x = x.to(torch.promote_types(x.dtype, weight.dtype))
    return rms_norm(x, weight.shape, weight, eps)


class LlamaNorm(torch.nn.Module):
    """Llama's RMS norm on the RmsNorm operator. A wider weight widens the result."""

    def forward(self, hidden_states: torch.Tensor) -> torch.Tensor:
        return _promoting_rms_norm(hidden_states, self.weight, self.variance_epsilon)


class OlmoNorm(torch.nn.Module):
    """OLMo 2's RMS norm on the RmsNorm operator. The result has the input's dtype."""

    def forward(self, hidden_states: torch.Tensor) -> torch.Tensor:
        return rms_norm(hidden_states, self.weight.shape, self.weight, self.variance_epsilon)


@dataclass(frozen=True)
class _Term:
    """Stands in for a tensor, and records how it was computed."""

    operation: str
    operands: object = None

    def __add__(self, other: "_Term") -> "_Term":
        return _Term("+", frozenset((self, other)))

    def __mul__(self, other: "_Term") -> "_Term":
        return _Term("*", frozenset((self, other)))

    @property
    def dtype(self) -> "_Term":
        return _Term("dtype", self)

    def to(self, dtype: object) -> "_Term":
        return _Term("to", (self, dtype))

    def pow(self, exponent: int) -> "_Term":
        return _Term("pow", (self, exponent))

    def mean(self, dim: int, keepdim: bool = False) -> "_Term":
        return _Term("mean", (self, dim, keepdim))

    def rsqrt(self) -> "_Term":
        return _Term("rsqrt", self)


_X, _WEIGHT, _EPS = _Term("x"), _Term("weight"), _Term("eps")
_WIDE = _X.to(torch.float32)
_NORMED = _WIDE * (_WIDE.pow(2).mean(-1, keepdim=True) + _EPS).rsqrt()

_NAMES = {"weight", "variance_epsilon", "torch", "float32", "dtype", "to", "pow", "mean", "rsqrt"}
_EFFECTS = {dis.opmap["STORE_ATTR"], dis.opmap["DELETE_ATTR"], dis.opmap["IMPORT_NAME"]}


def _formula(kind: type) -> object:
    """What the class's own `forward` computes, or None if that cannot be shown.

    With no branch and none but those names, one run on stand-ins tells all that it can ever do.
    """
    forward = vars(kind).get("forward")
    if not isinstance(forward, FunctionType) or forward.__globals__.get("torch") != torch:
        return None
    code = forward.__code__
    if list(inspect.signature(forward).parameters) != ["self", "hidden_states"] or code.co_freevars:
        return None
    opcodes = {each.opcode for each in dis.get_instructions(code)}
    if not _NAMES.issuperset(code.co_names) or opcodes & {*dis.hasjrel, *_EFFECTS}:
        return None
    library = SimpleNamespace(float32=torch.float32, rsqrt=_Term.rsqrt)
    module = SimpleNamespace(weight=_WEIGHT, variance_epsilon=_EPS)
    try:
        return FunctionType(code, {"torch": library})(module, _X)
    except (AttributeError, NameError, TypeError):  # It does what a stand-in cannot.
        return None


def _computes(*formulas: _Term) -> Callable[[type], bool]:
    return lambda kind: _formula(kind) in formulas


def _unusual_attributes(module: Any) -> str | None:
    weight = getattr(module, "weight", None)
    if not isinstance(weight, torch.Tensor) or weight.ndim != 1 or len(weight) < 2:
        return "its weight is not one for each element of a row"
    if not isinstance(getattr(module, "variance_epsilon", None), int | float):
        return "its variance_epsilon is not a number"
    return None


_PYTORCHS = (
    *("RMSNorm", "LayerNorm", "GroupNorm"),
    *(f"{kind}{rank}d" for kind in ("BatchNorm", "InstanceNorm") for rank in (1, 2, 3)),
)

REPLACEMENTS = (
    *(Replacement(getattr(torch.nn, name), getattr(ours, name)) for name in _PYTORCHS),
    Replacement(_computes(_WEIGHT * _NORMED.to(_X.dtype)), LlamaNorm, _unusual_attributes),
    Replacement(
        _computes(*((w * _NORMED).to(_X.dtype) for w in (_WEIGHT, _WEIGHT.to(torch.float32)))),
        OlmoNorm,
        _unusual_attributes,
    ),
)

"""Importing this registers every installed operator as `torch.ops.ascops.<snake_name>`."""

from ascops._registry import when_loaded as _when_loaded
from ascops.torch._registration import register_all as _register_all
from ascops.torch._replacement import Replacement
from ascops.torch._report import SwapReport
from ascops.torch._shortcut import Data, attempt, borrow_unwatched, call, call_first
from ascops.torch._swap import swap
from ascops.torch._tensors import as_array, as_tensor, borrow_array, numpy_dtype, require_tensors

__all__ = [
    "Data",
    "Replacement",
    "SwapReport",
    "as_array",
    "as_tensor",
    "attempt",
    "borrow_array",
    "borrow_unwatched",
    "call",
    "call_first",
    "numpy_dtype",
    "require_tensors",
    "swap",
]

_when_loaded(_register_all)

"""The usual draws while nothing watches, with the same values as through PyTorch's dispatcher.

Each function gives None for arguments that need the long way, which also words every error.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

import ascops_random
from ascops import FLOATS, Array, AscopsError, DType
from ascops.torch import as_tensor, borrow_unwatched
from ascops_random._functions.arguments import check_values
from ascops_random._functions.draw import PHILOX, draw
from ascops_random._functions.samplers import BERNOULLI, UNIFORM
from ascops_random.torch._arguments import SEEDS

_DTYPES = dict(zip((torch.float32, torch.float16, torch.bfloat16), FLOATS, strict=True))
_COUNTER, _OFFSET = np.zeros(2, np.uint64), np.zeros((), np.int64)

Generator: TypeAlias = torch.Generator | None
Sampler = Callable[[Any, Any, Any, DType, Generator, Array | None], Array]
"""It takes two parameters, a size, a dtype, a generator and `out`."""


class _Seed(threading.local):
    """`draw_seed`, into a tensor that is kept: making one takes longer than drawing."""

    def __init__(self) -> None:
        self._signed = np.zeros((), np.int64)
        self._tensor: Tensor | None = None

    def draw(self, generator: Generator) -> Array:
        if self._tensor is None:
            with torch.inference_mode(False):
                self._tensor = torch.from_numpy(self._signed)
        if generator is None:  # PyTorch is slow to parse a keyword.
            self._tensor.random_(*SEEDS)
        else:
            self._tensor.random_(*SEEDS, generator=generator)
        return self._signed


_seed = _Seed().draw


def uniform(low: Any, high: Any, size: Any, dtype: DType, generator: Generator, out: Any) -> Array:
    key = _seed(generator).item() % (1 << 64)
    return UNIFORM(
        size, key, _COUNTER, PHILOX, dtype=dtype, wide=True, minval=low, maxval=high, out=out
    )[0]


def normal(mean: Any, std: Any, size: Any, dtype: DType, generator: Generator, out: Any) -> Array:
    seed = _seed(generator).item() % (1 << 64)
    if type(mean) is not float:
        return ascops_random.normal(mean, std, size, seed=seed, dtype=dtype, out=out)
    check_values(mean, std, dtype)
    return draw(size, dtype, seed, (0, 0), mean, std, out)


def new(
    sampler: Sampler, a: Any, b: Any, size: Any, dtype: Any, generator: Generator
) -> Tensor | None:
    """`a` and `b` are both floats, or both tensors of that size."""
    are_numbers = type(a) is type(b) is float
    arrays = borrow_unwatched() if are_numbers else borrow_unwatched(a, b)
    if arrays is None or not isinstance(size, (tuple, list)):
        return None
    if (kind := _DTYPES.get(dtype or torch.get_default_dtype())) is None:
        return None
    try:
        a, b = arrays or (a, b)
        return as_tensor(sampler(a, b, tuple(size), kind, generator, None))
    except AscopsError:
        return None


def fill(sampler: Sampler, tensor: Tensor, a: float, b: float, generator: Generator) -> bool:
    arrays = borrow_unwatched(tensor.detach() if tensor.requires_grad else tensor)
    if arrays is None or not tensor.is_contiguous() or tensor.dtype not in _DTYPES:
        return False
    try:
        sampler(a, b, arrays[0].shape, arrays[0].dtype, generator, arrays[0])
    except AscopsError:
        return False
    torch.autograd.graph.increment_version(tensor)
    return True


def bernoulli(input: Tensor, generator: Generator) -> Tensor | None:
    if input is None or (arrays := borrow_unwatched(input)) is None or not input.is_contiguous():
        return None
    (p,) = arrays
    try:
        return as_tensor(BERNOULLI(p.shape, p, _seed(generator), _OFFSET, dtype=p.dtype)[0])
    except AscopsError:
        return None


def dropout(input: Tensor, p: float, inplace: bool) -> Tensor | None:
    arrays = borrow_unwatched(input) if type(p) is float else None
    if arrays is None or not input.is_contiguous():
        return None
    (x,) = arrays
    try:
        y, _ = ascops_random.dropout(x, p, seed=_seed(None).item(), out=x if inplace else None)
    except AscopsError:
        return None
    if not inplace:
        return as_tensor(y)
    torch.autograd.graph.increment_version(input)
    return input

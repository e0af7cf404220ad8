"""Checks a call of `normal`, and sends it straight to a kernel or else through buffers."""

import math
from typing import Any

import numpy as np

from ascops import Array, DType, Shape
from ascops.front import empty, kinds, named, require_memory
from ascops_random import _arguments
from ascops_random._arguments import Operand, as_operand, as_word, check_values
from ascops_random._draw import draw, operand_dtype
from ascops_random._pieces import draw_in_pieces, is_flat, is_ready

_Route = tuple[Shape, DType, bool]
"""The result's shape and dtype, and whether `draw` takes the arguments as they are."""

ROUTES: dict[bytes | None, _Route] = {}
_MOST_ROUTES = 256


@named
def normal(mean: Any, std: Any, size: Any, seed: Any, offset: Any, dtype: Any, out: Any) -> Array:
    if not (type(seed) is type(offset) is int and (seed | offset) >> 64 == 0):
        seed, offset = as_word("seed", seed), as_word("offset", offset)
    if not (type(mean) is type(std) is float):
        mean, std = as_operand("mean", mean), as_operand("std", std)
    key = kinds((mean, std), (out,), (size, dtype))
    shape, kind, direct = ROUTES.get(key) or _route(key, mean, std, size, dtype, out)
    check_values(mean, std, kind)
    if direct:
        return draw(shape, kind, seed, (0, offset), mean, std, out)
    y: Array = empty(shape, kind) if out is None else out
    draw_in_pieces(np.asarray(y), kind, seed, offset, mean, std)
    return y


def _route(
    key: bytes | None, mean: Operand, std: Operand, size: Any, dtype: Any, out: Any
) -> _Route:
    """Makes every check that depends on the arguments' kinds, not their values."""
    y = None if out is None else _arguments.as_out(out)
    kind = _arguments.result_dtype(mean, std, dtype, y)
    shape = _arguments.result_shape(mean, std, size, y)
    elements, taken = math.prod(shape), operand_dtype(mean, std, kind)
    if y is None:
        require_memory(f"a result of {kind} {shape}", elements * kind.itemsize)
    direct = (y is None or (y is out and is_flat(y, kind))) and all(
        taken.itemsize > 2
        if isinstance(each, float)
        else each.size in (1, elements) and is_ready(each, taken, y)
        for each in (mean, std)
    )
    if key is not None:
        if len(ROUTES) >= _MOST_ROUTES:
            ROUTES.clear()
        ROUTES[key] = shape, kind, direct
    return shape, kind, direct

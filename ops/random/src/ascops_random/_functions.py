"""The front function."""

from collections.abc import Sequence

from numpy.typing import DTypeLike

from ascops import Array
from ascops.front import kinds
from ascops_random import _routes
from ascops_random._arguments import LARGEST
from ascops_random._draw import draw
from ascops_random._routes import ROUTES


def normal(
    mean: float | Array = 0.0,
    std: float | Array = 1.0,
    size: int | Sequence[int] | None = None,
    *,
    seed: int,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """z * std + mean, with one standard normal z for each element of the result.

    z depends only on `seed`, `offset` and the element's row-major position. Each `offset` selects
    a separate stream; it does not skip elements. Float64 results have a stream of their own.

    The result has the shape of `size` or `out`, or else the broadcast of `mean` and `std`. It has
    `dtype` or that of `out`, or else the arrays' promoted dtype: float32 for two numbers.
    """
    # Checking takes longer than a small draw, so ordinary numbers in a known call go ahead.
    if (
        type(mean) is type(std) is float
        and type(seed) is type(offset) is int
        and (seed | offset) >> 64 == 0
        and -LARGEST <= mean <= LARGEST
        and 0.0 <= std <= LARGEST
    ):
        route = ROUTES.get(kinds((mean, std), (out,), (size, dtype)))
        if route and route[2]:
            try:
                return draw(route[0], route[1], seed, (0, offset), mean, std, out)
            except MemoryError:
                pass  # The long way reports it.
    return _routes.normal(mean, std, size, seed, offset, dtype, out)

"""The sizes to try, and the forms of shape in which an operator may want them."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ascops import Shape


class Size(NamedTuple):
    rows: int
    columns: int

    def smaller(self) -> Iterator["Size"]:
        """The boldest first. An odd extent stays odd, since that may be what matters."""

        def cut(extent: int, factor: int) -> int:
            return max(1, extent // factor) | extent & 1

        rows, columns = self
        for factor in (16, 2):
            cuts = Size(cut(rows, factor), columns), Size(rows, cut(columns, factor))
            yield from (each for each in cuts if each != self)


FRIENDLY = (Size(16, 256), Size(4, 32))
"""Sizes that any kernel should take. The second is for a tiling that refuses the first."""
SMALL = (Size(1, 1), Size(1, 7), Size(2, 32), Size(3, 37), Size(7, 1031))


def many_rows(elements: int) -> Size:
    return Size(elements // 1024 | 1, 1024)


def long_rows(elements: int) -> Size:
    return Size(67, max(1, elements // 67) | 1)


GROWING: tuple[Callable[[int], Size], ...] = (many_rows, long_rows)
"""Large sizes of about so many elements: with aligned rows, and with odd ones."""


def _factors(extent: int, ratio: int = 1) -> tuple[int, int]:
    """Two whose product is no less than `extent`. A ratio keeps them from being mistaken."""
    first = max(1, math.isqrt(extent // ratio))
    first = first if extent % 2 else 1 << first.bit_length() - 1
    return first, -(-extent // first)


def _side(size: Size) -> int:
    return math.isqrt(size.rows * size.columns) | size.columns & 1


FORMS: Mapping[str, Callable[[Size], Shape]] = {
    "2 axes": tuple,
    "1 axis": lambda size: (size.rows * size.columns,),
    "4 axes": lambda size: (*_factors(size.rows, 4), *_factors(size.columns, 16)),
    "3 axes": lambda size: (*_factors(size.rows, 4), size.columns),
    "2 equal axes": lambda size: (_side(size),) * 2,
    "3 axes, the last two equal": lambda size: (size.rows, *[_side(Size(1, size.columns))] * 2),
    "5 axes": lambda size: (1, *_factors(size.rows, 4), *_factors(size.columns, 16)),
    "a last axis of 3": lambda size: (size.rows * size.columns, 3),
    "a last axis of 2": lambda size: (size.rows * size.columns, 2),
}
"""The most usual first."""
_OF_SQUARES = re.compile(r"det$|cholesky|inverse|diagpart|trace", re.IGNORECASE)


def forms_for(operator: str) -> list[str]:
    """The likeliest for an operator of that name first."""
    return sorted(FORMS, key=lambda form: not ("equal" in form and _OF_SQUARES.search(operator)))

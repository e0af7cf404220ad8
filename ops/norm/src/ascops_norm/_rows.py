"""What the operators that normalise rows share: their rules, and the UB of rows.h."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascops import DTypeError, Platform, Shape, ShapeError
from ascops.shapes import UNKNOWN_RANK, merge
from ascops.tiling import MOST_REPEATS, REPEAT, largest_fit, round_up, step_tile


def normalised_shapes(name: str, x: Shape, gamma: Shape) -> tuple[Shape, Shape]:
    """The shapes of y and rstd."""
    received = f"gamma is {gamma}, {name} is {x}"
    if () in (x, gamma):
        raise ShapeError(f"{name} and gamma must have an axis: {received}")
    if UNKNOWN_RANK in (x, gamma):
        return x, UNKNOWN_RANK
    leading, row = x[: -len(gamma)], merge(x[-len(gamma) :], gamma)
    if row is None:
        raise ShapeError(f"gamma must match the last axes of {name}: {received}")
    if 0 in row:
        raise ShapeError(f"an empty row has no mean: {received}")
    return leading + row, leading + (1,) * len(row)


def check_gamma_dtype(name: str, x: np.dtype[Any], gamma: np.dtype[Any]) -> None:
    if gamma not in (x, np.float32):
        raise DTypeError(
            f"gamma must be float32 or the dtype of {name}: gamma is {gamma}, {name} is {x}"
        )


def runs_ahead(platform: Platform) -> tuple[bool, ...]:
    """The last template argument of a kernel for whole rows. A CPU takes the default."""
    return () if platform.is_host else (True,)


def row_factor_bytes(platform: Platform) -> int:
    return 4 * REPEAT if runs_ahead(platform) else 0


def short_tile_bytes(rows: int) -> int:
    return 4 * (rows * REPEAT + 9 * round_up(rows, 8))


def short_rows_per_tile(
    platform: Platform, width: int, ub_bytes: Callable[[int], int], most: int
) -> int:
    """The rows in a ShortRowsTile, or 0 if they are too long for one."""
    if width > min(platform.tile_elements, 512) or ub_bytes(1) > platform.ub_bytes:
        return 0
    # The steps between reading and scaling are too many for a tiny tile to pay.
    wanted = max(max(platform.tile_elements, 1024) // width, 8)
    return largest_fit(platform.ub_bytes, ub_bytes, min(wanted, MOST_REPEATS, most))


def whole_row_tile(platform: Platform, cols: int, ub_bytes: Callable[[int], int]) -> int:
    """The tile beside a row that is kept in UB, or 0 if that leaves room for none worth having."""
    most = min(step_tile(platform), round_up(cols, REPEAT))
    tile = largest_fit(platform.ub_bytes, ub_bytes, most, REPEAT)
    return tile if ub_bytes(tile) <= platform.ub_bytes and 8 * tile >= most else 0

"""What the operators that normalise rows share: their rules, and their plans."""

from typing import Any

import numpy as np

from ascops import (
    DType,
    DTypeError,
    KernelSource,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import UNKNOWN_RANK, merge


def normalised_shapes(name: str, x: Shape, gamma: Shape) -> tuple[Shape, Shape]:
    """The shapes of y and rstd."""

    def refusal(rule: str) -> ShapeError:
        return ShapeError(f"{rule}: gamma is {gamma}, {name} is {x}")

    if () in (x, gamma):
        raise refusal(f"{name} and gamma must have an axis")
    if UNKNOWN_RANK in (x, gamma):
        return x, UNKNOWN_RANK
    leading, row = x[: -len(gamma)], merge(x[-len(gamma) :], gamma)
    if row is None:
        raise refusal(f"gamma must match the last axes of {name}")
    if 0 in row:
        raise refusal("an empty row has no mean")
    return leading + row, leading + (1,) * len(row)


def check_gamma_dtype(name: str, x: DType, gamma: DType) -> None:
    if gamma not in (x, np.float32):
        raise DTypeError(
            f"gamma must be float32 or the dtype of {name}: gamma is {gamma}, {name} is {x}"
        )


def plan_rows(
    beside: str,
    entry: str,
    x: TensorDesc,
    gamma: TensorDesc,
    platform: Platform,
    **options: Any,
) -> Plan:
    types, shape = (x.dtype, gamma.dtype), (x.size // gamma.size, gamma.size)
    return drivers.rows(KernelSource(beside), entry, types, shape, platform, **options)


def rms_reductions(x: TensorDesc) -> int:
    """Those of rms.h, which may sum a row twice."""
    return 1 if x.dtype == np.float16 else 2

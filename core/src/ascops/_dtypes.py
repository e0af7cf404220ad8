"""Dtypes, as NumPy and AscendC name them."""

from typing import Any

import ml_dtypes
import numpy as np

from ascops._errors import DTypeError, shown

DType = np.dtype[Any]

FLOAT32: DType = np.dtype(np.float32)
FLOATS: tuple[DType, ...] = (FLOAT32, np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16))

CODES = dict(zip((0, 1, 27), FLOATS, strict=True))
"""The numbers by which the vendor's graphs name dtypes in attributes."""

_C_FLOATS = dict(zip(FLOATS, ("float", "half", "bfloat16_t"), strict=True))


def as_dtype(name: str, value: Any) -> DType:
    """The dtype that `value` names, in this machine's byte order."""
    try:
        # NumPy reads None as float64, and its own error would print all of a huge array.
        if isinstance(value, np.dtype | np.generic | type | str):
            dtype: DType = np.dtype(value)
            return dtype if dtype.isnative else dtype.newbyteorder("=")
    except (TypeError, ValueError, SyntaxError):
        pass
    raise DTypeError(f"{name} must be a NumPy dtype or its name: {name} is {shown(value)}")


def c_name(dtype: DType) -> str:
    return _C_FLOATS.get(dtype) or f"{dtype.name}_t"

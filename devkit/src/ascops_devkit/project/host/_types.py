"""The values of `ge::DataType`, as a kernel and NumPy name them."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np


@dataclass(frozen=True)
class DataType:
    code: int
    name: str
    """Such as "DT_FLOAT"."""
    c_name: str | None
    """None for a type that no kernel takes."""
    numpy: np.dtype[Any] | None
    """None where NumPy has no such type, or does not pack it as a chip does."""

    def __str__(self) -> str:
        return self.name


_TYPES: tuple[tuple[int, str, str | None, Any], ...] = (
    (0, "FLOAT", "float", np.float32),
    (1, "FLOAT16", "half", np.float16),
    (2, "INT8", "int8_t", np.int8),
    (3, "INT32", "int32_t", np.int32),
    (4, "UINT8", "uint8_t", np.uint8),
    (6, "INT16", "int16_t", np.int16),
    (7, "UINT16", "uint16_t", np.uint16),
    (8, "UINT32", "uint32_t", np.uint32),
    (9, "INT64", "int64_t", np.int64),
    (10, "UINT64", "uint64_t", np.uint64),
    (11, "DOUBLE", "double", np.float64),
    (12, "BOOL", "bool", np.bool_),
    (16, "COMPLEX64", "complex64", np.complex64),
    (17, "COMPLEX128", None, np.complex128),
    (27, "BF16", "bfloat16_t", ml_dtypes.bfloat16),
    (29, "INT4", "int4b_t", None),
    (33, "COMPLEX32", "complex32", None),
    (34, "HIFLOAT8", "hifloat8_t", None),
    (35, "FLOAT8_E5M2", "fp8_e5m2_t", ml_dtypes.float8_e5m2),
    (36, "FLOAT8_E4M3FN", "fp8_e4m3fn_t", ml_dtypes.float8_e4m3fn),
    (37, "FLOAT8_E8M0", "fp8_e8m0_t", getattr(ml_dtypes, "float8_e8m0fnu", None)),
    (40, "FLOAT4_E2M1", "fp4x2_e2m1_t", None),
    (41, "FLOAT4_E1M2", "fp4x2_e1m2_t", None),
)

DATA_TYPES = {
    code: DataType(code, f"DT_{name}", c_name, numpy and np.dtype(numpy))
    for code, name, c_name, numpy in _TYPES
}
"""By code, those that a kernel or NumPy knows."""


def data_type(code: int, name: str) -> DataType:
    return DATA_TYPES.get(code) or DataType(code, name, None, None)

"""The three kinds of error that correct float32 arithmetic cannot avoid.

An operator supplies facts about its formula. How much error they excuse is decided here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascops import Array
from ascops_devkit.testing._floats import finfo

_FLOAT32_ROUNDING = 2.0**-24
_FEW = 8
_SAMPLE_ERROR = 1e-5


@dataclass(frozen=True, eq=False)
class Cancellation:
    """For a formula that subtracts: a few float32 roundings of its terms' summed magnitudes."""

    magnitudes: ArrayLike

    def _bound(self, expected: Array, dtype: np.dtype[Any]) -> Array:
        return _FEW * _FLOAT32_ROUNDING * _magnitude(self.magnitudes)


@dataclass(frozen=True, eq=False)
class NormalSamples:
    """For normal samples: 1e-5 times `std`, and one unit for each rounding to 16 bits.

    `rounded` has an item for each such rounding: the value rounded, at the output's scale.
    """

    std: ArrayLike = 1.0
    rounded: Sequence[ArrayLike] = ()

    def _bound(self, expected: Array, dtype: np.dtype[Any]) -> Array:
        bound = _SAMPLE_ERROR * _magnitude(self.std)
        if dtype.itemsize == 2:
            info = finfo(dtype)
            for value in self.rounded:
                bound = bound + float(info.eps) * np.maximum(_magnitude(value), float(info.tiny))
        return bound


@dataclass(frozen=True, eq=False)
class Float32Run:
    """For a long recursion in log space: twice the largest error of the reference in float32."""

    result: ArrayLike

    def _bound(self, expected: Array, dtype: np.dtype[Any]) -> Array:
        error = np.abs(np.asarray(self.result, np.float64) - expected)
        return np.asarray(2 * error[np.isfinite(error)].max(initial=0.0))


Allowance = Cancellation | NormalSamples | Float32Run


def _magnitude(values: ArrayLike) -> Array:
    """An infinite or NaN term excuses nothing."""
    return np.nan_to_num(np.abs(np.asarray(values, np.float64)), nan=0.0, posinf=0.0)

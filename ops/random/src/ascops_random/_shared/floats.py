from collections.abc import Callable
from typing import Any

import ml_dtypes

from ascops import DType

finfo: Callable[[DType], Any] = ml_dtypes.finfo
"""NumPy's, but for bfloat16 too."""

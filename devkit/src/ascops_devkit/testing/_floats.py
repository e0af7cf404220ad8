"""The limits of a float dtype, bfloat16 included."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

finfo: Callable[[np.dtype[Any]], "np.finfo[Any]"] = ml_dtypes.finfo

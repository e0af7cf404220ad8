from numpy.typing import DTypeLike

from ascops import Array
from ascops_norm.cast.definition import Cast

CAST = Cast()


def cast(x: Array, dtype: DTypeLike, *, out: Array | None = None) -> Array:
    """`x` in another of float32, float16 and bfloat16, with ties rounded to even."""
    return CAST(x, dst_type=dtype, out=(out,))[0]

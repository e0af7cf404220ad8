"""What ScaleRows computes, for `ascops check --reference`."""

from ascops import Array


def reference(x: Array, weight: Array, scale: float) -> Array:
    return x * weight * scale

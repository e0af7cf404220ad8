import numpy as np

from ascops import FLOATS, Array
from ascops_norm._functions.cast import cast
from ascops_norm.add_rms_norm.definition import AddRmsNorm
from ascops_norm.rms_norm.definition import RmsNorm
from ascops_norm.rms_norm_grad.definition import RmsNormGrad

ADD_RMS_NORM, RMS_NORM, RMS_NORM_GRAD = AddRmsNorm(), RmsNorm(), RmsNormGrad()

_FLOAT32, _FLOAT16, _BFLOAT16 = FLOATS
_MIXED_HALVES = {(_FLOAT16.type, _BFLOAT16.type), (_BFLOAT16.type, _FLOAT16.type)}


def _gamma_for(x: Array, gamma: Array) -> Array:
    """The kernels take no weight of the other 16-bit type."""
    arrays = isinstance(x, np.ndarray) and isinstance(gamma, np.ndarray)
    if arrays and (x.dtype.type, gamma.dtype.type) in _MIXED_HALVES:  # In either byte order.
        return cast(gamma, _FLOAT32)
    return gamma


def rms_norm(x: Array, gamma: Array, epsilon: float = 1e-6, *, out: Array | None = None) -> Array:
    """x / sqrt(mean(x^2) + epsilon) * gamma, over the last axes of `x`, which `gamma` spans.

    `gamma` has the dtype of `x` or, for a 16-bit `x`, any of the three. `out` may be `x`.
    """
    return RMS_NORM(x, _gamma_for(x, gamma), epsilon=epsilon, out=(out, None))[0]


def add_rms_norm(x1: Array, x2: Array, gamma: Array, epsilon: float = 1e-6) -> tuple[Array, Array]:
    """The RMS norm of x1 + x2, taken before the sum is rounded, and that sum."""
    y, _, x = ADD_RMS_NORM(x1, x2, _gamma_for(x1, gamma), epsilon=epsilon)
    return y, x


def rms_norm_grad(dy: Array, x: Array, rstd: Array, gamma: Array) -> tuple[Array, Array]:
    """The gradients for `x` and, in float32, `gamma`. `rstd` is the RmsNorm operator's."""
    dx, dgamma = RMS_NORM_GRAD(dy, x, rstd, _gamma_for(x, gamma))
    return dx, dgamma

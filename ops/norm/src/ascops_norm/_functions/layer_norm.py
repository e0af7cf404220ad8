import numpy as np

from ascops import Array
from ascops_norm.layer_norm_grad_v3.definition import LayerNormGradV3
from ascops_norm.layer_norm_v4.definition import LayerNormV4

LAYER_NORM, LAYER_NORM_GRAD = LayerNormV4(), LayerNormGradV3()


def layer_norm(
    x: Array,
    gamma: Array | None = None,
    beta: Array | None = None,
    epsilon: float = 1e-5,
    *,
    out: Array | None = None,
) -> Array:
    """(x - mean) / sqrt(variance + epsilon) * gamma + beta, over the last axes of `x`.

    They are those that `gamma` or `beta` spans, or else the last alone. `out` may be `x`.
    """
    axes = next((each.ndim for each in (gamma, beta) if isinstance(each, np.ndarray)), 1)
    return LAYER_NORM(
        x, np.empty(axes, np.int32), gamma, beta, epsilon=epsilon, out=(out, None, None)
    )[0]


def layer_norm_grad(
    dy: Array, x: Array, rstd: Array, mean: Array, gamma: Array
) -> tuple[Array, Array, Array]:
    """The gradients for `x`, `gamma` and beta. `rstd` and `mean` are the LayerNormV4 operator's."""
    dx, dgamma, dbeta = LAYER_NORM_GRAD(dy, x, rstd, mean, gamma)
    return dx, dgamma, dbeta

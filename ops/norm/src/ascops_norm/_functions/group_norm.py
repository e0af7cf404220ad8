from ascops import Array
from ascops_norm.group_norm_grad.definition import GroupNormGrad
from ascops_norm.group_norm_v2.definition import GroupNormV2

GROUP_NORM, GROUP_NORM_GRAD = GroupNormV2(), GroupNormGrad()


def group_norm(
    x: Array,
    gamma: Array,
    beta: Array,
    num_groups: int,
    *,
    eps: float = 1e-5,
    format: str = "ND",
    out: Array | None = None,
) -> Array:
    """(x - mean) / sqrt(variance + eps) * gamma + beta, over each group of an image's channels.

    `format` is ND (channels on axis 1), NCHW, NCDHW, NHWC or NDHWC. `out` may be `x`.
    """
    outputs = (out, None, None)
    return GROUP_NORM(x, gamma, beta, num_groups=num_groups, eps=eps, format=format, out=outputs)[0]


def group_norm_grad(
    dy: Array,
    mean: Array,
    rstd: Array,
    x: Array,
    gamma: Array,
    num_groups: int,
    *,
    format: str = "ND",
) -> tuple[Array, Array, Array]:
    """The gradients for `x`, `gamma` and beta. `mean` and `rstd` are the GroupNormV2 operator's."""
    dx, dgamma, dbeta = GROUP_NORM_GRAD(
        dy, mean, rstd, x, gamma, num_groups=num_groups, format=format
    )
    return dx, dgamma, dbeta

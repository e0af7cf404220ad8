from ascops import Array
from ascops_norm.batch_norm_grad_v3.definition import BatchNormGradV3
from ascops_norm.batch_norm_v3.definition import BatchNormV3
from ascops_norm.bn_infer.definition import BNInfer

BN_INFER, BATCH_NORM, BATCH_NORM_GRAD = BNInfer(), BatchNormV3(), BatchNormGradV3()


def bn_infer(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float,
    format: str = "ND",
    out: Array | None = None,
) -> Array:
    """(x - mean) * scale / sqrt(variance + epsilon) + offset, for each channel.

    `format` is ND (channels on axis 1), NCHW, NCDHW, NHWC, NDHWC or NC1HWC0. `out` may be `x`.
    """
    return BN_INFER(x, scale, offset, mean, variance, epsilon=epsilon, format=format, out=(out,))[0]


def batch_norm(
    x: Array,
    weight: Array,
    bias: Array,
    running_mean: Array | None = None,
    running_var: Array | None = None,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.1,
    format: str = "ND",
) -> tuple[Array, Array, Array]:
    """Batch norm in training: the result, and the batch's mean and 1 / sqrt(variance + epsilon).

    The running statistics are updated in place. `format` is as for `bn_infer`, but not NC1HWC0.
    """
    y, _, _, mean, rstd = BATCH_NORM(
        x,
        weight,
        bias,
        running_mean,
        running_var,
        epsilon=epsilon,
        momentum=momentum,
        format=format,
    )
    return y, mean, rstd


def batch_norm_grad(
    dy: Array, x: Array, weight: Array, save_mean: Array, save_rstd: Array, *, format: str = "ND"
) -> tuple[Array, Array, Array]:
    """The gradients for `x`, `weight` and the bias, from the statistics that `batch_norm` gave."""
    dx, dweight, dbias = BATCH_NORM_GRAD(
        dy, x, weight, None, None, save_mean, save_rstd, format=format
    )
    return dx, dweight, dbias
